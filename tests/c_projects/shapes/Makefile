CFLAGS = -std=c11 -O2 -g -Wall -fPIC -MMD -MP
CPPFLAGS = -Iinclude -DNOUN='"shapes"'
LIBRARY = source/area.o source/list.o

all: with_archive with_shared

with_archive: source/main.o libshapes.a
	$(CC) $^ -lm -o $@

with_shared: source/main.o libshapes.so
	$(CC) $< -L. -lshapes -Wl,-rpath,'$$ORIGIN' -o $@

libshapes.a: $(LIBRARY)
	$(AR) rcs $@ $^

libshapes.so: $(LIBRARY)
	$(CC) -shared $^ -lm -o $@

-include $(wildcard source/*.d)
