#include "opt/report/document.h"

#include <inttypes.h>
#include <stdio.h>

struct Node {
    enum { OBJECT, LIST, STRING, LITERAL } kind;
    const char *key, *text;
    Node *first, *last, *next;
    IrArena *arena;
};

typedef struct {
    IrArena *arena;
    IR_VECTOR(char) text;
} Printer;

static Node *append(Node *parent, Node value)
{
    Node *node = ir_new(parent->arena, Node, 1);
    *node = value;
    node->arena = parent->arena;
    if (value.text)
        node->text = ir_format(parent->arena, "%s", value.text);
    *(parent->last ? &parent->last->next : &parent->first) = node;
    return parent->last = node;
}

Node *new_document(IrArena *arena)
{
    Node *document = ir_new(arena, Node, 1);
    document->arena = arena;
    return document;
}

Node *add_object(Node *parent, const char *key)
{
    return append(parent, (Node){.kind = OBJECT, .key = key});
}

Node *add_list(Node *parent, const char *key)
{
    return append(parent, (Node){.kind = LIST, .key = key});
}

void add_string(Node *parent, const char *key, const char *text)
{
    append(parent, (Node){.kind = STRING, .key = key, .text = text});
}

void add_literal(Node *parent, const char *key, const char *text)
{
    append(parent, (Node){.kind = LITERAL, .key = key, .text = text});
}

void add_number(Node *parent, const char *key, uint64_t number)
{
    char text[sizeof "18446744073709551615"];
    snprintf(text, sizeof text, "%" PRIu64, number);
    add_literal(parent, key, text);
}

void add_null(Node *parent, const char *key)
{
    add_literal(parent, key, nullptr);
}

static void put(Printer *printer, const char *text)
{
    for (; *text; text++)
        ir_push(printer->arena, printer->text, *text);
}

static void start_line(Printer *printer, unsigned depth)
{
    if (printer->text.count)
        put(printer, "\n");
    for (unsigned i = 0; i < depth; i++)
        put(printer, "  ");
}

static const char *finish(Printer *printer)
{
    put(printer, "\n");
    ir_push(printer->arena, printer->text, '\0');
    return printer->text.items;
}

/* Returns the length of the character that opens `text`, or 0 if that is not UTF-8. */
static unsigned decode_utf8(const unsigned char *text, uint32_t *code)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    unsigned length = *text < 0x80 ? 1 : *text < 0xE0 ? 2 : *text < 0xF0 ? 3 : 4;
    if ((*text & 0xC0) == 0x80 || *text >= 0xF8)
        return 0;
    *code = length == 1 ? *text : *text & (0x7FU >> length);
    for (unsigned i = 1; i < length; i++) {
        if ((text[i] & 0xC0) != 0x80)
            return 0;
        *code = *code << 6 | (text[i] & 0x3F);
    }
    bool is_surrogate = *code >= 0xD800 && *code <= 0xDFFF;
    return *code < least[length] || *code > 0x10FFFF || is_surrogate ? 0 : length;
}

static void put_escaped(Printer *printer, const char *text)
{
    while (*text) {
        uint32_t code;
        unsigned length = decode_utf8((const unsigned char *)text, &code);
        char piece[sizeof "\\uFFFFFFFF"];
        if (!length || code < ' ' || (code >= 0x7F && code < 0xA0))
            snprintf(piece, sizeof piece, "\\u%04x", length ? code : 0xFFFD);
        else
            snprintf(piece, sizeof piece, "%s%.*s", code == '"' || code == '\\' ? "\\" : "",
                     (int)length, text);
        put(printer, piece);
        text += length ? length : 1;
    }
}

static bool is_container(const Node *node)
{
    return node->kind == OBJECT || node->kind == LIST;
}

static bool fits_on_a_line(const Node *node)
{
    for (const Node *child = node->first; child; child = child->next)
        if (is_container(child))
            return false;
    return true;
}

/* The depth of a document is fixed by its schema, not by the module. */
static void put_json(Printer *printer, const Node *node, unsigned depth)
{
    if (node->key) {
        put(printer, "\"");
        put(printer, node->key);
        put(printer, "\": ");
    }
    if (!is_container(node)) {
        const char *quote = node->kind == STRING && node->text ? "\"" : "";
        put(printer, quote);
        put_escaped(printer, node->text ? node->text : "null");
        put(printer, quote);
        return;
    }
    bool is_flat = fits_on_a_line(node);
    put(printer, node->kind == OBJECT ? "{" : "[");
    for (const Node *child = node->first; child; child = child->next) {
        if (!is_flat)
            start_line(printer, depth + 1);
        put_json(printer, child, depth + 1);
        if (child->next)
            put(printer, is_flat ? ", " : ",");
    }
    if (!is_flat)
        start_line(printer, depth);
    put(printer, node->kind == OBJECT ? "}" : "]");
}

const char *print_json(const Node *document)
{
    Printer printer = {.arena = document->arena};
    put_json(&printer, document, 0);
    return finish(&printer);
}

static bool is_blank(const Node *node)
{
    for (const Node *child = node->first; child; child = child->next)
        if (node->kind == LIST || !is_blank(child))
            return false;
    return !node->text;
}

static void put_words(Printer *printer, const char *key)
{
    for (; *key; key++)
        ir_push(printer->arena, printer->text, *key == '_' ? (char)' ' : *key);
}

static void put_line(Printer *printer, const Node *node)
{
    if (!is_container(node))
        put_escaped(printer, node->text ? node->text : "(no name)");
    const char *separator = "";
    for (const Node *child = node->first; child; child = child->next) {
        if (child->key && !child->text)
            continue;
        put(printer, separator);
        separator = ", ";
        if (child->key && strcmp(child->key, "name") != 0) {
            put_words(printer, child->key);
            put(printer, " ");
        }
        put_line(printer, child);
    }
}

static void put_text(Printer *printer, const Node *parent, unsigned depth)
{
    for (const Node *node = parent->first; node; node = node->next) {
        if (is_blank(node))
            continue;
        if (node->key || node != parent->first || fits_on_a_line(node))
            start_line(printer, node->key || fits_on_a_line(node) ? depth : 0);
        if (node->key) {
            put_words(printer, node->key);
            put(printer, fits_on_a_line(node) ? ": " : ":");
        }
        if (fits_on_a_line(node))
            put_line(printer, node);
        else
            put_text(printer, node, depth + (node->key != nullptr));
    }
}

const char *print_text(const Node *document)
{
    Printer printer = {.arena = document->arena};
    put_text(&printer, document, 0);
    return finish(&printer);
}
