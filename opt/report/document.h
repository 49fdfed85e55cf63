/* A tree of values that can be printed as JSON or as indented text. */
#ifndef OPT_REPORT_DOCUMENT_H
#define OPT_REPORT_DOCUMENT_H

#include "ir/arena.h"

typedef struct Node Node;

Node *new_document(IrArena *arena);

/* Each appends to an object, or to a list if `key` is null. The key must outlast the document. */
Node *add_object(Node *parent, const char *key);
Node *add_list(Node *parent, const char *key);
/* Copies the text, which may hold any bytes. Null stands for null. */
void add_string(Node *parent, const char *key, const char *text);
/* The text is a number, true or false as JSON spells it. */
void add_literal(Node *parent, const char *key, const char *text);
void add_number(Node *parent, const char *key, uint64_t number);
void add_null(Node *parent, const char *key);

const char *print_json(const Node *document);
/* Leaves out what is null or empty. */
const char *print_text(const Node *document);

#endif
