// Short entries for the reserved words. man/sdfc-language.7 has the whole story.
#include "reference/reference.h"

static const struct {
    const char *words, *form, *summary, *example;
} keywords[] = {
    {"let", "let name = value",
     "Names a value until the end of its block. It cannot be assigned, and a shape that it names "
     "is not drawn until it stands as a statement.",
     "let ball = sphere(1)\nball.translate(y: 1)\n"},
    {"var", "var name = value",
     "A name that its own function can assign with `=`, `+=`, `-=`, `*=` or `/=`, as a whole or in "
     "part.",
     "var size = [1, 1, 1]\nsize.y += 2\nbox(size)\n"},
    {"fn", "fn name(a, b = 1) = value",
     "Declares a function. Its body may be a block in place of `= value`, and then what the block "
     "yields is its result.",
     "fn peg(height = 2) = cylinder(0.2, height)\npeg(height: 3)\n"},
    {"param", "param name = value in [low, high, step]",
     "A number, boolean, vector, colour or string that `-D`, a control or a uniform can change. "
     "The range is optional; a string's is a list of choices.",
     "param radius = 1 in [0.5, 2]\nparam label = \"A\" in [\"A\", \"B\"]\ntext(label, radius)\n"},
    {"import as", "import \"file.sdf\" as name",
     "Brings in the names that another file declares, but not its scene. With `as` they are "
     "written `name.thing`. The file lies beside this one, or in a `-I` folder.",
     ""},
    {"for in", "for (name in list) { ... }",
     "Repeats for each item of a list, or character of a string. Several clauses nest, and inside "
     "brackets it builds a list.",
     "for (i in range(3), j in range(3)) { sphere(0.4).translate(x: i, z: j) }\n"},
    {"while", "while (condition) { ... }",
     "Repeats while a boolean holds, which cannot depend on time or the point.",
     "var r = 1\nwhile (r > 0.1) { torus(r, 0.05); r *= 0.7 }\n"},
    {"if else", "if (condition) { ... } else { ... }",
     "Chooses between statements by a boolean. A value is chosen with `condition ? a : b`.",
     "param smooth = true\nif (smooth) { sphere(1) } else { box(2) }\n"},
    {"return", "return value", "Leaves a function early, with this result.",
     "fn half(x) {\n  if (x < 0) { return 0 }\n  x / 2\n}\nsphere(half(2))\n"},
    {"break continue", "break, continue",
     "`break` leaves the loop around it, and `continue` goes on to its next trip.",
     "for (i in range(9)) {\n  if (i == 4) { break }\n  box(0.5).translate(x: i)\n}\n"},
    {"true false", "true, false", "The two booleans. A number is never a condition.", ""},
    {"none", "none", "No value. As an argument it stands for the default.", ""},
};

Reference reference_keywords(Arena *arena) {
    Reference reference = {0};
    for (int i = 0; i < COUNT_OF(keywords); i++)
        for (char *words = arena_format(arena, "%s", keywords[i].words); words;)
            LIST_PUSH(arena, &reference,
                      (ReferenceEntry){strsep(&words, " "), "Keywords", keywords[i].form,
                                       keywords[i].summary, .distance = "",
                                       .example = keywords[i].example});
    return reference;
}
