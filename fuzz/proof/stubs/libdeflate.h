/* Stands in for libdeflate in the proof. Assumed, not proved: it reads only its buffer, writes
 * nothing, and returns the Adler-32 that format.acsl defines. The real one takes `const void *`,
 * a cast that WP cannot follow. */

/*@ requires adler == 1 && \valid_read(buffer + (0 .. len - 1));
    terminates \true;
    assigns \nothing;
    ensures \let at = offset_of(buffer);
            (\forall integer n; at <= n < at + len ==> buffer[n - at] == byte(n)) ==>
            \result == adler32(at, len); */
uint32_t libdeflate_adler32(uint32_t adler, const uint8_t *buffer, size_t len);
