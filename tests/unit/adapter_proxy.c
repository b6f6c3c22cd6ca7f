#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "adapter/http/proxy.h"

static void exceptions_name_hosts_domains_and_ranges(void **state) {
    (void)state;
    const struct {
        const char *host, *exceptions;
        bool is_excepted;
    } cases[] = {{"shop.test", ""},
                 {"shop.test", "*", true},
                 {"shop.test", "a.test, SHOP.test.", true},
                 {"api.shop.test", "shop.test", true},
                 {"api.shop.test", ",.shop.test", true},
                 {"api.shop.test", "*.shop.test", true},
                 {"workshop.test", "shop.test"},
                 {"shop.test", "api.shop.test,."},
                 {"10.1.2.3", "10.0.0.0/8", true},
                 {"10.1.2.3", "10.1.2.3", true},
                 {"10.1.2.3", "2.3,10.1.3.0/24,10.0.0.0/99"},
                 {"[fd00::1]", "fd00::/8", true}};
    for (size_t i = 0; i < SL_COUNT(cases); i++)
        if (sl_proxy_is_excepted(sl_str_of(cases[i].host), cases[i].exceptions) !=
            cases[i].is_excepted)
            fail_msg("%s in %s", cases[i].host, cases[i].exceptions);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(exceptions_name_hosts_domains_and_ranges)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
