/* Stating a property. A broken one is a finding, and aborts. */
#ifndef FUZZ_REQUIRE_H
#define FUZZ_REQUIRE_H

#define REQUIRE(property) ((property) ? (void)0 : broken(__FILE__, __LINE__, #property))

_Noreturn void broken(const char *file, int line, const char *property);

#endif
