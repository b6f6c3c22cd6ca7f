/* Balls that bounce in a box, each a record of two vectors. */
#include "workload.h"

typedef struct vector {
    long x, y;
} vector;

typedef struct ball {
    vector position, velocity;
    long bounces;
} ball;

static vector plus(vector a, vector b) {
    return (vector){a.x + b.x, a.y + b.y};
}

static void advance(ball *b) {
    b->position = plus(b->position, b->velocity);
    if (b->position.x < 0 || b->position.x > 1000) {
        b->velocity.x = -b->velocity.x;
        b->bounces++;
    }
    if (b->position.y < 0 || b->position.y > 1000) {
        b->velocity.y = -b->velocity.y;
        b->bounces++;
    }
}

int main(int argc, char **argv) {
    long size = size_from(argc, argv), bounces = 0, distance = 0;
    for (long n = 0; n < size; n++) {
        ball b = {{n * 37 % 1000, n * 91 % 1000}, {1 + n % 23, 1 + n % 41}, 0};
        for (int step = 0; step < 500; step++)
            advance(&b);
        bounces += b.bounces;
        distance += b.position.x + b.position.y;
    }
    printf("[%ld,%ld]\n", bounces, distance);
}
