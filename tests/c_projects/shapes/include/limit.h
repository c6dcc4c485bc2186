#define MOST_SHAPES 8
