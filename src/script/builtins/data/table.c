// From the cells of a CSV file to values. A whole column has one type, and the whole file one
// decimal mark. Where a file could mean two things it is refused, with the argument that settles
// it.
#include "script/builtins/data/data.h"

enum { FILE_NAME, KEY, TEXT, HEADER, SEPARATOR, DECIMAL, ENCODING };

typedef enum { COLUMN_TEXT, COLUMN_NUMBERS, COLUMN_BOOLEANS } ColumnType;

typedef struct {
    const Name *name; // NULL in a file with no header.
    int position;
    bool is_text; // The script says so.
    ColumnType type;
} Column;

typedef struct {
    Eval *eval;
    Rows rows;
    LIST(Column) columns;
    char decimal;
} Table;

static const Cell *cell_at(const Row *row, const Column *column) {
    static const Cell empty = {""};
    return column->position < row->count ? &row->items[column->position] : &empty;
}

static bool is_among(const char *text, const char *const *words) {
    for (; *words; words++)
        if (strcasecmp(text, *words) == 0) return true;
    return false;
}

static bool is_missing(const char *text) {
    return is_among(text,
                    (const char *[]){"", "-", "NA", "N/A", "#N/A", "NaN", "null", "None", NULL});
}

static bool is_number(const char *text) {
    double number;
    return csv_number(text, '.', &number) || csv_number(text, ',', &number);
}

static int filled_cells(const Row *row) {
    int count = 0;
    LIST_EACH (cell, row) count += *cell->text != '\0';
    return count;
}

static bool is_all_numbers(const Row *row) {
    LIST_EACH (cell, row)
        if (*cell->text && !is_number(cell->text)) return false;
    return true;
}

// A title is one cell of text above the first row of several.
static void drop_titles(Rows *rows) {
    int first = 0;
    while (first < rows->count && filled_cells(&rows->items[first]) == 1 &&
           !is_all_numbers(&rows->items[first]))
        first++;
    if (first == rows->count || filled_cells(&rows->items[first]) == 1) return;
    // One name over rows of several numbers is a header, over decimal commas.
    if (first == 1 && is_all_numbers(&rows->items[first]) && rows->items[first].count == 2) return;
    rows->items += first;
    rows->count -= first;
}

static Column *column_named(Table *table, const Name *name) {
    eval_spend(table->eval, table->columns.count / 8);
    LIST_EACH (column, &table->columns)
        if (column->name == name) return column;
    return NULL;
}

static bool is_same_row(const Row *a, const Row *b) {
    for (int i = 0; i < a->count && a->count == b->count; i++)
        if (strcmp(a->items[i].text, b->items[i].text) != 0) return false;
    return a->count == b->count;
}

// A column with no name, such as the row numbers that pandas writes, is left out. So is a repeat of
// the header, which files that were joined have.
static void take_header(Table *table) {
    Eval *eval = table->eval;
    Row header = table->rows.items[0];
    LIST_EACH (cell, &header) {
        if (!*cell->text) continue;
        const Name *name = names_intern(&eval->names, cell->text, strlen(cell->text));
        if (column_named(table, name))
            eval_fail_at(eval, cell->span, "there are two columns called `%s`", cell->text);
        LIST_PUSH(eval->scratch, &table->columns, (Column){name, (int)(cell - header.items)});
    }
    int kept = 0;
    for (int i = 1; i < table->rows.count; i++) {
        Row row = table->rows.items[i];
        if (row.count > header.count)
            eval_fail_at(eval, row.items[header.count].span,
                         "this row has %d cells, and the header has %d\nquote a cell that holds "
                         "the separator, or name the right one, as in `separator: \";\"`",
                         row.count, header.count);
        if (!is_same_row(&row, &header)) table->rows.items[kept++] = row;
    }
    table->rows.count = kept;
}

static void number_columns(Table *table) {
    LIST_EACH (row, &table->rows)
        while (table->columns.count < row->count)
            LIST_PUSH(table->eval->scratch, &table->columns, (Column){NULL, table->columns.count});
}

static Column *column_for(Table *table, Value name, const char *what) {
    const char *text = expect_string(table->eval, name, what), *names = "";
    Column *column = column_named(table, record_key(table->eval, name));
    if (column) return column;
    for (int i = 0; i < table->columns.count && i < 50 && table->columns.items[i].name; i++)
        names = arena_format(table->eval->arena, "%s%s`%s`", names, i ? ", " : "\nits columns are ",
                             table->columns.items[i].name->text);
    eval_fail(table->eval, "this table has no column `%s`%s", text, names);
}

// A column is one of numbers if most of its cells are. The others are then mistakes.
static ColumnType find_type(const Table *table, const Column *column) {
    int filled = 0, numbers = 0, booleans = 0;
    LIST_EACH (row, &table->rows) {
        const char *text = cell_at(row, column)->text;
        eval_spend(table->eval, 10);
        if (is_missing(text)) continue;
        if (text[0] == '0' && text[1] && !text[strspn(text, "0123456789")]) return COLUMN_TEXT;
        filled++;
        numbers += is_number(text);
        booleans += is_among(text, (const char *[]){"true", "false", NULL});
    }
    if (booleans > 0 && booleans == filled) return COLUMN_BOOLEANS;
    return 2 * numbers >= filled && numbers > 0 ? COLUMN_NUMBERS : COLUMN_TEXT;
}

// The first number that can only be read in one way decides. With none, "1.250" has a point.
static char find_decimal_mark(const Table *table) {
    const Cell *doubtful = NULL;
    LIST_EACH (row, &table->rows) {
        LIST_EACH (column, &table->columns) {
            if (column->type != COLUMN_NUMBERS) continue;
            const Cell *cell = cell_at(row, column);
            double number;
            bool has_point = csv_number(cell->text, '.', &number);
            if (has_point != csv_number(cell->text, ',', &number)) return has_point ? '.' : ',';
            if (has_point && !doubtful && strchr(cell->text, ',')) doubtful = cell;
        }
    }
    if (!doubtful) return '.';
    eval_fail_at(table->eval, doubtful->span,
                 "the comma in %s may mark decimals or thousands\n"
                 "say which mark the decimals have, with `decimal: \",\"` or `decimal: \".\"`",
                 doubtful->text);
}

static Value value_of_cell(const Table *table, const Column *column, const Cell *cell) {
    const char *text = cell->text;
    if (column->type == COLUMN_TEXT)
        return *text ? string_of_bytes(table->eval, text, strlen(text)) : value_none();
    if (is_missing(text)) return value_none();
    if (column->type == COLUMN_BOOLEANS) return value_boolean(strcasecmp(text, "true") == 0);
    double number;
    if (csv_number(text, table->decimal, &number)) return value_number(number);
    if (is_number(text))
        eval_fail_at(table->eval, cell->span,
                     "the other numbers have `%c` for a decimal mark, but not %s", table->decimal,
                     text);
    eval_fail_at(table->eval, cell->span, "`%s` stands in a column of numbers%s", text,
                 column->name
                     ? arena_format(table->eval->arena,
                                    "\nto read the column as strings, write `text: [\"%s\"]`",
                                    column->name->text)
                     : "");
}

static Value *values_of_rows(const Table *table) {
    Eval *eval = table->eval;
    int count = table->columns.count;
    const Name **fields = HEAP_ARRAY(eval->heap, const Name *, count);
    for (int i = 0; i < count; i++) fields[i] = table->columns.items[i].name;
    Value *values = list_items(eval, table->rows.count);
    for (int y = 0; y < table->rows.count; y++) {
        Value *items = list_items(eval, count);
        for (int x = 0; x < count; x++) {
            const Column *column = &table->columns.items[x];
            items[x] = value_of_cell(table, column, cell_at(&table->rows.items[y], column));
        }
        values[y] = fields[0] ? record_of(eval, fields, items, count) : list_of(eval, items, count);
    }
    return values;
}

static Value record_by_key(const Table *table, const Column *key, const Value *values) {
    Eval *eval = table->eval;
    const Name **names = HEAP_ARRAY(eval->heap, const Name *, table->rows.count);
    Map seen = {0};
    for (int i = 0; i < table->rows.count; i++) {
        const Row *row = &table->rows.items[i];
        const Cell *cell = cell_at(row, key);
        if (!*cell->text)
            eval_fail_at(eval, row->items->span, "this row has no `%s`", key->name->text);
        names[i] = names_intern(&eval->names, cell->text, strlen(cell->text));
        if (map_get(&seen, (uintptr_t)names[i]))
            eval_fail_at(eval, cell->span, "there are two rows for `%s`", cell->text);
        map_put(eval->scratch, &seen, (uintptr_t)names[i], cell);
    }
    return record_of(eval, names, values, table->rows.count);
}

// 0 if it is not given.
static char expect_mark(Eval *eval, Value value, const char *allowed, const char *message) {
    if (value.kind == VALUE_NONE) return 0;
    const char *text = string_text(eval, value);
    if (strlen(text) != 1 || !strchr(allowed, *text)) eval_fail(eval, "%s", message);
    return *text;
}

Value data_read_csv(Eval *eval, const Value *args) {
    char separator = expect_mark(
        eval, args[SEPARATOR],
        ",;\t|: ", "`separator` must be a comma, a semicolon, a colon, a bar, a tab or a space");
    char decimal = expect_mark(eval, args[DECIMAL], ".,", "`decimal` must be \".\" or \",\"");
    const Source *source = data_read_text(eval, args[FILE_NAME], args[ENCODING]);
    Table table = {eval, csv_split(eval, source, separator)};
    if (table.rows.count == 0) eval_fail(eval, "\"%s\" is empty", source->path);
    bool is_told = args[HEADER].kind != VALUE_NONE;
    bool has_header = !is_told || expect_boolean(eval, args[HEADER], "`header`");
    if (has_header) drop_titles(&table.rows);
    if (has_header && (is_told || !is_all_numbers(table.rows.items)))
        take_header(&table);
    else
        number_columns(&table);
    Column *key = args[KEY].kind == VALUE_NONE ? NULL : column_for(&table, args[KEY], "`key`");
    if (key) key->is_text = true;
    for (int i = 0; i < value_count(args[TEXT]); i++)
        column_for(&table, value_item(eval, args[TEXT], i), "each of `text`")->is_text = true;
    LIST_EACH (column, &table.columns)
        if (!column->is_text) column->type = find_type(&table, column);
    table.decimal = decimal ? decimal : find_decimal_mark(&table);
    Value *values = values_of_rows(&table);
    return key ? record_by_key(&table, key, values) : list_of(eval, values, table.rows.count);
}
