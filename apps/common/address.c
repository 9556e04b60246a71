// How a command line names a server.
#include "common/address.h"

#include <karst/udp.h>

#include <stdlib.h>
#include <string.h>

status parse_address(const char *text, server_address *address) {
    size_t length = strcspn(text, ":");
    const char *digits = text[length] == ':' ? text + length + 1 : NULL;
    uint64_t port = KARST_DEFAULT_PORT;
    if (length == 0 || length >= sizeof address->host ||
        (digits && !parse_digits(digits, strlen(digits), &port)) || port == 0 ||
        port > UINT16_MAX) {
        return WRONG_USAGE("'%.100s' is not an IPv4 ADDRESS:PORT, such as 127.0.0.1:%d", text,
                           KARST_DEFAULT_PORT);
    }
    *address = (server_address){.port = (uint16_t)port};
    memcpy(address->host, text, length);
    return STATUS_OK;
}

argument key_option(const char **key) {
    return text_option("--key", "TEXT", key, "The join key. KARST_KEY gives it more privately");
}

const char *key_or_default(const char *given) {
    const char *inherited = getenv("KARST_KEY");
    return given || !inherited || inherited[0] == '\0' ? given : inherited;
}
