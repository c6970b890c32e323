/* Building the paths of fields. */
#include "helpers.h"

#include "support/path.h"

Test(path, steps_are_added_and_taken_back)
{
    field_path path = {0};
    path_add_member(&path, "list");
    path_add_index(&path, 10);
    path_add_member(&path, "");
    path_add_member(&path, "name");
    cr_expect_str_eq(path.text, "list[10].name");
    path_truncate(&path, strlen("list"));
    cr_expect_str_eq(path.text, "list");
}

Test(path, a_long_path_is_cut_short)
{
    field_path path = {0};
    for (int i = 0; i < PATH_CAPACITY; i++) {
        path_add_member(&path, "name");
        path_add_index(&path, SIZE_MAX);
        path_append(&path, bytes_of(".a"));
    }
    cr_expect_eq(path.size, PATH_CAPACITY - 1);
    cr_expect_eq(strlen(path.text), path.size);
}
