/* What the proof asks of the core's callers: the terms in the public functions' contracts.
 * All of it concerns memory. None of it constrains the content of a file or a profile. */
#include <pgoref/ap.h>

/* Stands for every observer. Assumed, not proved: it returns, and changes nothing of ours. */
/*@ terminates \true;
    assigns \nothing; */
void any_observer(void *context, pgoref_ap_place place, pgoref_ap_field field);

/*@ predicate readable(pgoref_bytes b) = \valid_read(b.data + (0 .. b.size - 1));

    predicate valid_options(pgoref_ap_options o) =
        \valid(o.scratch + (0 .. o.scratch_words - 1)) &&
        (o.observer == \null || o.observer == &any_observer);

    predicate valid_fault(pgoref_ap_fault *f, pgoref_ap_options o) =
        \valid(f) && \separated(f, o.scratch + (0 .. o.scratch_words - 1));

    predicate valid_results(pgoref_ap_view *v, pgoref_ap_fault *f, pgoref_ap_options o) =
        \valid(v) && valid_fault(f, o) && \separated(v, f, o.scratch + (0 .. o.scratch_words - 1));

    predicate valid_view(pgoref_ap_view *v) =
        \valid_read(v) && readable(v->bytes) && \valid_read(v->index + (0 .. v->index_words - 1));

    predicate valid_records(pgoref_ap_records *r) = \valid_read(r) && readable(r->bytes);

    predicate valid_method_view(pgoref_ap_method_view *m) =
        valid_records(&m->caches) && valid_records(&m->branches) && valid_records(&m->throws);

    predicate valid_method(pgoref_ap_method *m) =
        \valid_read(m) &&
        \valid_read(m->caches + (0 .. m->cache_count - 1)) &&
        \valid_read(m->branches + (0 .. m->branch_count - 1)) &&
        \valid_read(m->throws + (0 .. m->throw_count - 1));

    predicate valid_section(pgoref_ap_section *s) =
        \valid_read(s) &&
        \forall integer i; 0 <= i < s->method_count ==> valid_method(s->methods + i);

    predicate valid_file(pgoref_ap_file *f) = \valid_read(f) && readable(f->name);

    predicate valid_profile(pgoref_ap_profile *p) =
        \valid_read(p) && readable(p->context) &&
        (\forall integer i; 0 <= i < p->file_count ==> valid_file(p->files + i)) &&
        (\forall integer i; 0 <= i < p->section_count ==> valid_section(p->sections + i));
*/
