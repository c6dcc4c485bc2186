ROUNDS = 100
COUNT = 1100


def main():
    values, state, total = [0] * COUNT, 1, 0
    for _ in range(ROUNDS):
        for i in range(COUNT):
            values[i] = state = state * 16807 % 2147483647
        for last in range(COUNT - 1, 0, -1):
            for i in range(last):
                left, right = values[i], values[i + 1]
                if left > right:
                    values[i], values[i + 1] = right, left
        total += values[COUNT // 2]
    return total


print(main())
