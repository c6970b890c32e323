/* Forced into each rewritten file. One build holds all mutants, and the judge picks one. */
#ifndef MUTANTS_SCHEMA_H
#define MUTANTS_SCHEMA_H

enum { MOST_MUTANTS = 1 << 14 };

/* By mutant. Many are live while the judge watches, and afterwards only the chosen one. */
extern unsigned char mutant_is_live[MOST_MUTANTS];

/* For a live mutant whose value differs here. While the judge watches, notes that and returns 0. */
int mutant_acts(unsigned mutant);

#define MUTANT_ACTS(mutant) (__builtin_expect(mutant_is_live[mutant], 0) && mutant_acts(mutant))

#define MUTATE(mutant, value, other)                                                               \
    if (__builtin_expect(mutant_is_live[mutant], 0) && (value) != (__typeof__(value))(other) &&    \
        mutant_acts(mutant)) {                                                                     \
        (value) = (other);                                                                         \
    }

#endif
