/* testing.h: cmocka, and the headers that must come before it. */
#ifndef SL_TESTS_TESTING_H
#define SL_TESTS_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#endif
