#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stddef.h>
#include <unistd.h>

#include <cmocka.h>

#include "os/work.h"

enum {
    MEETERS = 40,
    CHAINS = 5,
    LINKS = 1000
};

typedef struct chore {
    sl_work work;
    sl_loop *loop;
    atomic_int *arrived;
    int performed, finished;
} chore;

static void run_all(chore *chores, size_t count, sl_work work) {
    sl_error error;
    sl_loop *loop;
    atomic_int arrived = 0;
    assert_true(sl_loop_open(&error, &loop));
    for (size_t i = 0; i < count; i++) {
        chores[i] = (chore){work, loop, &arrived};
        assert_true(sl_work_start(&error, loop, &chores[i].work));
    }
    sl_loop_close(loop);
}

static void wait_for_the_others(sl_work *work) {
    chore *own = SL_CONTAINER_OF(work, chore, work);
    for (++*own->arrived; *own->arrived < MEETERS;)
        (void)usleep(100);
}

static void note_finish(sl_work *work) {
    SL_CONTAINER_OF(work, chore, work)->finished++;
}

static void no_work_waits_behind_a_slow_one(void **state) {
    (void)state;
    chore chores[MEETERS];
    run_all(chores, MEETERS, (sl_work){wait_for_the_others, note_finish});
    for (size_t i = 0; i < MEETERS; i++)
        assert_int_equal(chores[i].finished, 1);
}

/* Some last about as long as either side watches, so both fall asleep at awkward moments. */
static void dawdle(int turn) {
    if (turn % 7 == 0)
        (void)usleep((useconds_t)(turn % 90));
}

static void perform_link(sl_work *work) {
    dawdle(++SL_CONTAINER_OF(work, chore, work)->performed);
}

static void start_next_link(sl_work *work) {
    chore *own = SL_CONTAINER_OF(work, chore, work);
    sl_error error;
    assert_int_equal(++own->finished, own->performed);
    dawdle(own->finished + 3);
    assert_true(own->finished == LINKS || sl_work_start(&error, own->loop, work));
}

static void no_work_or_result_is_missed(void **state) {
    (void)state;
    chore chores[CHAINS];
    for (size_t count = 1; count <= CHAINS; count++) {
        run_all(chores, count, (sl_work){perform_link, start_next_link});
        for (size_t i = 0; i < count; i++)
            assert_int_equal(chores[i].finished, LINKS);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_work_waits_behind_a_slow_one),
                                       cmocka_unit_test(no_work_or_result_is_missed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
