/* Numbers from and to decimal text. */
#include <math.h>

#include "value/json.h"
#include "value/number_convert.h"

#define TENS(d) d "0" d "1" d "2" d "3" d "4" d "5" d "6" d "7" d "8" d "9"
static const char digit_pairs[] = TENS("0") TENS("1") TENS("2") TENS("3") TENS("4") TENS("5")
    TENS("6") TENS("7") TENS("8") TENS("9");

/* Writes the digits so that they end at `end`, and gives their start. */
static char *write_digits(uint64_t value, char *end) {
    for (; value >= 100; value /= 100)
        memcpy(end -= 2, digit_pairs + value % 100 * 2, 2);
    memcpy(end - 2, digit_pairs + value * 2, 2);
    return end - 1 - (value >= 10);
}

static sl_str with_sign(bool negative, char *start, const char *end) {
    start[-1] = '-';
    start -= negative;
    return (sl_str){start, (size_t)(end - start)};
}

sl_str sl_integer_text(int64_t integer, char room[SL_NUMBER_TEXT_SIZE]) {
    char *end = room + SL_NUMBER_TEXT_SIZE;
    uint64_t magnitude = integer < 0 ? 0 - (uint64_t)integer : (uint64_t)integer;
    return with_sign(integer < 0, write_digits(magnitude, end), end);
}

sl_str sl_number_text(double number, char room[SL_NUMBER_TEXT_SIZE]) {
    /* Most numbers have few decimals. No two decimals of up to 15 digits are the same double, so
     * one that reads back exactly is the shortest. */
    enum {
        DECIMALS = 6,
        SCALE = 1000000
    };
    double magnitude = fabs(number);
    int64_t scaled = magnitude < 1e9 ? llrint(magnitude * SCALE) : 0;
    if ((double)scaled / SCALE != magnitude)
        return (sl_str){room, sl_double_print(number, room, SL_NUMBER_TEXT_SIZE)};
    char *end = room + SL_NUMBER_TEXT_SIZE, *point = end - DECIMALS - 1;
    /* The leading 1 keeps the fraction's zeros, and the point replaces it. */
    write_digits((uint64_t)(scaled % SCALE + SCALE), end);
    *point = '.';
    while (end[-1] == '0')
        end--;
    end -= end[-1] == '.';
    return with_sign(number < 0, write_digits((uint64_t)(scaled / SCALE), point), end);
}

double sl_number_from_text(sl_str decimal) {
    return sl_double_parse(decimal.bytes, decimal.length);
}
