/* Stands in for libdeflate in the proof. Assumed, not proved: Adler-32 reads only its buffer,
 * writes nothing and returns. The real one takes `const void *`, a cast that WP cannot follow. */
#include <stddef.h>
#include <stdint.h>

/*@ requires \valid_read(buffer + (0 .. len - 1));
    terminates \true;
    assigns \nothing; */
uint32_t libdeflate_adler32(uint32_t adler, const uint8_t *buffer, size_t len);
