#include "value/number_convert.h"

#include <charconv>
#include <double-conversion/double-conversion.h>

using double_conversion::DoubleToStringConverter;
using double_conversion::StringBuilder;
using double_conversion::StringToDoubleConverter;

size_t sl_double_print(double number, char *room, size_t size) {
    StringBuilder text(room, static_cast<int>(size));
    DoubleToStringConverter::EcmaScriptConverter().ToShortest(number, &text);
    return static_cast<size_t>(text.position());
}

double sl_double_parse(const char *decimal, size_t length) {
    /* This is three times as fast, but takes no plus sign and gives no value when out of range. */
    double number = 0;
    if (std::from_chars(decimal, decimal + length, number).ec == std::errc())
        return number;
    const StringToDoubleConverter converter(StringToDoubleConverter::NO_FLAGS, 0, 0, nullptr,
                                            nullptr);
    int used = 0;
    return converter.StringToDouble(decimal, static_cast<int>(length), &used);
}
