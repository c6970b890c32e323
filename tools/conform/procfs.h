/* What /proc says about other processes. */
#ifndef CONFORM_PROCFS_H
#define CONFORM_PROCFS_H

#include <pgoref/support/buffer.h>

#include <sys/types.h>

/* Sets resident[i] to the bytes that process group groups[i] uses now. 0 stands for no group. */
void measure_groups(const pid_t *groups, uint64_t *resident, size_t count);

/* Returns the most bytes that the process has had resident, or 0 if that is not known. */
uint64_t peak_memory(pid_t pid);

/* Appends a pid_t for each child. We can inherit some from a shell, as with `> >(tee log)`. */
void list_inherited_children(pgoref_buffer *pids);

/* Kills all children, except those that were inherited and what they started. */
void kill_orphans(const pgoref_buffer *inherited);

#endif
