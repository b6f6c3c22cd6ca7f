#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "os/ip.h"

static void assert_class(const char *const *addresses, bool is_private) {
    for (sl_ip ip; *addresses; addresses++)
        if (!sl_ip_read(sl_str_of(*addresses), &ip) || sl_ip_is_private(ip) != is_private)
            fail_msg("%s", *addresses);
}

static void each_private_range_ends_where_it_should(void **state) {
    (void)state;
    assert_class((const char *[]){"0.0.0.0",     "0.255.255.255",
                                  "10.0.0.0",    "10.255.255.255",
                                  "100.64.0.0",  "100.127.255.255",
                                  "127.0.0.1",   "127.255.255.255",
                                  "169.254.0.0", "169.254.255.255",
                                  "172.16.0.0",  "172.31.255.255",
                                  "192.168.0.0", "192.168.255.255",
                                  "224.0.0.1",   "255.255.255.255",
                                  "::",          "::1",
                                  "[::1]",       "fc00::",
                                  "fdff::1",     "fe80::1",
                                  "febf::1",     "ff02::1",
                                  NULL},
                 true);
    assert_class((const char *[]){"1.0.0.0", "9.255.255.255", "11.0.0.0", "100.63.255.255",
                                  "100.128.0.0", "126.255.255.255", "128.0.0.0", "169.253.255.255",
                                  "169.255.0.0", "172.15.255.255", "172.32.0.0", "192.167.255.255",
                                  "192.169.0.0", "223.255.255.255", "2600::1", NULL},
                 false);
}

static void an_address_inside_another_decides(void **state) {
    (void)state;
    assert_class((const char *[]){"::ffff:127.0.0.1", "::ffff:a00:1", "::10.0.0.1",
                                  "64:ff9b::10.0.0.1", "2002:a00:1::", NULL},
                 true);
    assert_class((const char *[]){"::ffff:11.0.0.1", "64:ff9b::11.0.0.1", "2002:b00:1::", NULL},
                 false);
}

static void a_name_is_no_address(void **state) {
    (void)state;
    const char *const names[] = {"", "localhost", "1.2.3", "1.2.3.4.test", "[1.2.3.4", "[]"};
    sl_ip ip;
    for (size_t i = 0; i < SL_COUNT(names); i++)
        assert_false(sl_ip_read(sl_str_of(names[i]), &ip));
    assert_true(sl_host_is_loopback(SL_STR("localhost")) &&
                sl_host_is_loopback(SL_STR("127.9.0.1")) && sl_host_is_loopback(SL_STR("[::1]")));
    assert_false(sl_host_is_loopback(SL_STR("localhost.test")) ||
                 sl_host_is_loopback(SL_STR("127.0.0.1.test")) ||
                 sl_host_is_loopback(SL_STR("10.0.0.1")));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_private_range_ends_where_it_should),
                                       cmocka_unit_test(an_address_inside_another_decides),
                                       cmocka_unit_test(a_name_is_no_address)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
