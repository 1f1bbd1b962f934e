#include "server/http/multipart.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#define TYPE "multipart/form-data; boundary=B"

static struct form form;
static struct problem problem;

static void free_form(void)
{
    form_free(&form);
}

TestSuite(multipart, .fini = free_form);

static bool parse(const char *content_type, const char *body, size_t size)
{
    free_form();
    problem = (struct problem){0};
    return form_parse(&form, content_type, (struct bytes){(const uint8_t *)body, size}, 8, &problem);
}

static void expect_field(size_t index, const char *name, const char *file_name, const char *content)
{
    cr_assert_lt(index, form.count);
    const struct form_field *field = &form.fields[index];
    cr_assert_str_eq(field->name, name);
    cr_assert_str_eq(field->file_name ? field->file_name : "(none)", file_name);
    cr_assert_eq(field->content.size, strlen(content));
    cr_assert_arr_eq(field->content.data, content, strlen(content));
}

static const char tricky[] =
    "preamble\r\n--B \r\n"
    "content-disposition: form-data; name=scene\r\n\r\n"
    "a\r\n--Bx\r\n\r\n--B\r\n"
    "Content-Type: image/png\r\n"
    "Content-Disposition: form-data; filename=\"a; name=%22b\\\".png\"; name=\"f\"\r\n\r\n"
    "\r\n--B\r\n"
    "Content-Disposition: form-data; name=g; filename=x; filename*=UTF-8''%C3%A9.png\r\n\r\n"
    "1\r\n--B\r\n"
    "Content-Disposition: form-data; name=h; filename=\"C:\\maps\\a.png\"\r\n\r\n"
    "2\r\n--B--";

Test(multipart, reads_what_clients_really_send)
{
    cr_assert(parse("multipart/form-data; x=\"; boundary=no\"; Boundary=\"B\"; y=z", tricky, strlen(tricky)),
              "%s", problem.detail);
    cr_assert_eq(form.count, 4);
    expect_field(0, "scene", "(none)", "a\r\n--Bx\r\n");
    expect_field(1, "f", "a; name=\"b\".png", "");
    expect_field(2, "g", "\xc3\xa9.png", "1");
    expect_field(3, "h", "C:\\maps\\a.png", "2");
}

Test(multipart, bare_line_feeds_leave_a_final_carriage_return_to_the_file)
{
    const char *body = "--B\nContent-Disposition: form-data; name=a\n\nx\r\n--B--\n";
    cr_assert(parse(TYPE, body, strlen(body)));
    expect_field(0, "a", "(none)", "x\r");
}

/* Each copy is exactly as long as its text, so that a sanitizer sees any read past the end. */
Test(multipart, every_truncation_is_refused)
{
    for (size_t size = 1; size < strlen(tricky); size++) {
        char *copy = malloc(size);
        cr_assert_not_null(copy);
        memcpy(copy, tricky, size);
        cr_expect_not(parse(TYPE, copy, size), "at %zu", size);
        cr_expect_eq(problem.fault, FAULT_BAD_REQUEST);
        free(copy);
    }
}

Test(multipart, changed_bytes_never_give_content_outside_the_body)
{
    static const char bytes[] = "\r\n-B\";=\\%' ";
    char body[sizeof tricky - 1];
    for (size_t at = 0; at < sizeof body; at++) {
        for (size_t i = 0; i < sizeof bytes; i++) {
            memcpy(body, tricky, sizeof body);
            body[at] = bytes[i];
            size_t count = parse(TYPE, body, sizeof body) ? form.count : 0;
            for (const struct form_field *field = form.fields; count--; field++)
                cr_assert_leq((size_t)((const char *)field->content.data - body) + field->content.size,
                              sizeof body);
        }
    }
}

Test(multipart, refuses_what_it_would_misread)
{
    const char *encoded = "--B\r\nContent-Disposition: form-data; name=a\r\nContent-Transfer-Encoding: "
                          "base64\r\n\r\nQQ==\r\n--B--";
    cr_assert_not(parse(TYPE, encoded, strlen(encoded)));
    cr_assert_not(parse("multipart/form-data", tricky, strlen(tricky)));
    cr_assert_not(parse("multipart/form-data; boundary=C", tricky, strlen(tricky)));
}
