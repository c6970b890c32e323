/* Sorting texts in bytewise order. */
#ifndef SUPPORT_SORT_H
#define SUPPORT_SORT_H

#include <pgoref/support/buffer.h>

/* Memory that one sort leaves for the next. All zeros to start. */
typedef struct sorter {
    pgoref_buffer items, ranges;
} sorter;

/* Sets `order` to the positions of the texts, in bytewise order. Equal texts keep their order. */
pgoref_status sort_texts(sorter *s, const pgoref_bytes *texts, uint32_t count, uint32_t *order);

/* After this, a sort of up to `count` texts cannot fail. */
pgoref_status sorter_reserve(sorter *s, uint32_t count);

void sorter_free(sorter *s);

#endif
