-- Exercises SQLite's planner, b-trees, journals, functions and virtual tables.
PRAGMA synchronous = OFF;
PRAGMA cache_size = 50;
PRAGMA foreign_keys = ON;

CREATE TABLE customers(id INTEGER PRIMARY KEY, name TEXT COLLATE NOCASE UNIQUE, region INT, boss INT);
CREATE TABLE orders(
    id INTEGER PRIMARY KEY,
    customer INT REFERENCES customers ON DELETE CASCADE,
    day TEXT,
    price REAL CHECK (price >= 0),
    amount INT,
    note TEXT,
    total REAL AS (price * amount)
);
CREATE TABLE tally(region INT PRIMARY KEY, changes INT) WITHOUT ROWID;
CREATE TRIGGER counted AFTER UPDATE ON orders BEGIN
    INSERT INTO tally SELECT region, 1 FROM customers WHERE id = new.customer
    ON CONFLICT DO UPDATE SET changes = changes + 1;
END;
CREATE VIEW numbers AS WITH RECURSIVE series(n, r) AS (
    VALUES (1, 12345) UNION ALL SELECT n + 1, (r * 1103515245 + 12345) % 2147483648 FROM series
    LIMIT 30000
) SELECT n, r >> 4 AS r FROM series;

INSERT INTO customers SELECT n, printf('%c%x-%d', char(65 + r % 26), r, n), r % 11, nullif(n / 3, 0)
FROM numbers LIMIT 1500;
INSERT INTO orders SELECT n, 1 + r % 1500, date('2020-01-01', '+' || (r % 1400) || ' days'),
    (r % 99991) / 100.0, 1 + r % 7, printf('w%d w%d w%d %.*c', r % 13, r % 101, r % 997, r % 300, 'x')
FROM numbers;
CREATE INDEX by_customer ON orders(customer, day);
CREATE INDEX dear ON orders(round(price)) WHERE price > 900;
ANALYZE;

SELECT region, count(*), sum(amount), avg(total), min(day), max(name)
FROM customers JOIN orders ON customer = customers.id GROUP BY region HAVING count(*) > 10;
SELECT digest(id, total, note) FROM (SELECT * FROM orders ORDER BY note DESC, total, id);
SELECT digest(place, running, earlier) FROM (
    SELECT rank() OVER by_price AS place, lag(day, 2) OVER by_price AS earlier,
        sum(total) OVER (by_price ROWS BETWEEN 3 PRECEDING AND 1 FOLLOWING) AS running
    FROM orders WHERE id % 4 = 0 WINDOW by_price AS (PARTITION BY amount ORDER BY price, id)
);
SELECT strftime('%Y-%m', day) AS month, count(DISTINCT customer), total(price) FILTER (WHERE amount = 1)
FROM orders GROUP BY month ORDER BY 2 DESC, 1 LIMIT 5;
WITH RECURSIVE below(id, depth) AS (
    VALUES (1, 0) UNION SELECT customers.id, depth + 1 FROM customers, below WHERE boss = below.id
) SELECT depth, count(*) FROM below GROUP BY depth;
SELECT count(*) FROM customers AS c
WHERE NOT EXISTS (SELECT 1 FROM orders WHERE customer = c.id AND price > 950) AND name GLOB '[A-M]*';
SELECT count(*) FROM (SELECT customer FROM orders WHERE note LIKE 'w1_ %'
    INTERSECT SELECT id FROM customers WHERE region IN (1, 3) EXCEPT SELECT boss FROM customers);
SELECT count(*), count(a.id), count(b.id) FROM customers AS a FULL JOIN customers AS b ON a.id = b.boss;
EXPLAIN QUERY PLAN SELECT * FROM orders JOIN customers ON customer = customers.id WHERE name = 'a';

BEGIN;
UPDATE orders SET price = price * 1.1, note = upper(note) WHERE id % 5 = 0;
SAVEPOINT part;
DELETE FROM customers WHERE region < 5;
SELECT count(*) FROM orders;
ROLLBACK TO part;
DELETE FROM customers WHERE id % 400 = 0 RETURNING name;
COMMIT;
SELECT * FROM tally;
INSERT INTO orders(customer, price) VALUES (1, -1);
INSERT INTO orders(customer, price) VALUES (99999, 1);
UPDATE customers SET name = 'same';

SELECT 9223372036854775807 + 1, -9223372036854775808 / -1, 7 % -3, 1 << 63, 1 / 0, 1e308 * 10, 0.1 + 0.2;
SELECT CAST(1e30 AS INT), CAST('12.5e1x' AS REAL), 9007199254740993 > 9007199254740992.0, 5e-324;
SELECT abs(-9223372036854775807 - 1);
SELECT printf('%,d %.20f %e %!.17g %Q', 1234567890, 1.0 / 3, 6.02e23, 2.0 / 3, 'it''s'), round(2.675, 2);
SELECT sqrt(2), pow(2, 0.5), ln(10), atan2(1, 2), mod(7.5, 2), hex('añ€'), unicode('😀'), quote(x'00ff');
SELECT julianday('2000-02-29 12:34:56.789'), datetime(1700000000, 'unixepoch', '+1 month', 'weekday 0');
SELECT json_group_array(json_object('id', id, 'price', price)) FROM orders WHERE id < 4;
SELECT fullkey, atom FROM json_tree(jsonb_set('{a: [1, 2.5e3, "\u00e9"], b: null}', '$.c[0]', 0x10));

CREATE VIRTUAL TABLE search USING fts5(note);
INSERT INTO search(rowid, note) SELECT id, note FROM orders WHERE id <= 8000;
SELECT rowid, rank, snippet(search, 0, '[', ']', '', 3) FROM search('w5 AND w7*') ORDER BY rank, rowid LIMIT 5;
CREATE VIRTUAL TABLE boxes USING rtree(id, west, east, south, north);
INSERT INTO boxes SELECT n, r % 1000 / 7.0, r % 1000 / 7.0 + 3, r % 777, r % 777 + 9.5 FROM numbers LIMIT 4000;
SELECT count(*), sum(west), rtreecheck('boxes') FROM boxes WHERE west > 50 AND east < 70 AND north < 300;

PRAGMA journal_mode = WAL;
ALTER TABLE orders RENAME COLUMN note TO remark;
DELETE FROM orders WHERE id % 3 = 0;
VACUUM;
PRAGMA integrity_check;
PRAGMA page_count;
SELECT digest(id, customer, day, total, remark) FROM orders;
SELECT 'done';
