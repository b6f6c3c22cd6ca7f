/* number_convert.h: exact conversions of doubles, which C lacks in a form that ignores the locale.
 */
#ifndef SL_VALUE_NUMBER_CONVERT_H
#define SL_VALUE_NUMBER_CONVERT_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Writes a finite double as ECMAScript does, and gives the length. `size` is at least 26. */
size_t sl_double_print(double number, char *room, size_t size);

/* The nearest double to a decimal, which may be signed; `length` is at most INT_MAX. */
double sl_double_parse(const char *decimal, size_t length);

#ifdef __cplusplus
}
#endif

#endif
