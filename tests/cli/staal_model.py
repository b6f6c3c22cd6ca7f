"""Random Staal programs, each with a plain model of what it prints, gives and counts as steps.

An expression or a statement is a pair: its source, and a function of the variables.
"""

import random

BOUND = 6
HEAD = "enum Shape { Dot, Line { n: Int }, Box { n: Int, tag: Text } }\n"
TYPES = {"int": "Int", "text": "Text", "list": f"List<Int, {BOUND}>", "shape": "Shape"}
TYPES |= {"map": f"Map<Int, Int, {BOUND}>", "pair": "(Int, Text)"}


class Failure(Exception):
    def __init__(self, kind):
        self.kind = kind


class Leave(Exception):
    def __init__(self, how, value=None):
        self.how, self.value = how, value


def require(holds, value=None):
    if not holds:
        raise Failure("value")
    return value


def divide(a, b):
    require(b != 0)
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def remainder(a, b):
    return a - b * divide(a, b)


def item_at(items, index):
    return items[require(0 <= index < len(items), index)]


def put(entries, key, value):
    return require(key in entries or len(entries) < BOUND, entries | {key: value})


# For each type: the source, the operands' types, and the operation.
FORMS = {
    "int": [
        ("rem({} + 3 * {}, 23)", "int int", lambda a, b: remainder(a + 3 * b, 23)),
        ("({} - {})", "int int", lambda a, b: a - b),
        ("(-{} / rem({}, 9))", "int int", lambda a, b: divide(-a, remainder(b, 9))),
        ("len({})", "text", len),
        ("minor_units(0.07 EUR * {} - 0.01 EUR)", "int", lambda n: require(n > 0, 7 * n - 1)),
        ("len({})", "map", len),
        ("sum({})", "list", sum),
        ("{}[rem({}, 2)]", "list int", lambda a, i: item_at(a, remainder(i, 2))),
        ("{}.0", "pair", lambda pair: pair[0]),
        ("sum(values({}))", "map", lambda entries: sum(entries.values())),
    ],
    "text": [
        ('("<" + {} + to_text({}))', "text int", lambda a, b: f"<{a}{b}"),
        ("{}.1", "pair", lambda pair: pair[1]),
    ],
    "list": [
        ("append({}, {})", "list int", lambda a, b: require(len(a) < BOUND, [*a, b])),
        ("reverse({})", "list", lambda a: a[::-1]),
        ("keys({})", "map", sorted),
    ],
    "map": [
        ("put({}, {}, {})", "map int int", put),
        ("remove({}, {})", "map int", lambda a, k: {key: a[key] for key in a if key != k}),
    ],
    "pair": [("({}, {})", "int text", lambda a, b: (a, b))],
    "shape": [
        ("(Shape.Dot)", "", lambda: ("Dot",)),
        ("(Shape.Line {{ n: {} }})", "int", lambda n: ("Line", n)),
        ("(Shape.Box {{ tag: {}, n: {} }})", "text int", lambda tag, n: ("Box", n, tag)),
    ],
    "bool": [
        ("({} < {})", "int int", lambda a, b: a < b),
        ("({} >= {})", "int int", lambda a, b: a >= b),
        ("({} != {})", "shape shape", lambda a, b: a != b),
        ("contains({}, {})", "map int", lambda a, b: b in a),
        ("(get({}, {}) == none)", "map int", lambda a, b: b not in a),
        ("(not {})", "bool", lambda a: not a),
    ],
}
START = [
    ("text", '"a text that is not short"', "a text that is not short"),
    ("list", "[1, 2]", [1, 2]),
    ("map", "[1: 5]", {1: 5}),
    ("pair", '(4, "p")', (4, "p")),
    ("shape", "Shape.Dot", ("Dot",)),
]


class Program:
    def __init__(self, seed, names=("f", "g", "h"), depth=3, is_pure=False):
        """A pure one neither prints nor catches, so its functions can all be native code."""
        self.random, self.serial, self.functions = random.Random(seed), 0, []
        self.depth, self.is_pure = depth, is_pure
        self.definitions = "".join(self.function(name) for name in names)
        self.source = HEAD + self.definitions
        calls = [(f"{name}(2, 7)", lambda env, f=f: f(2, 7)) for name, f in self.functions]
        self.main = self.sequence([step for call in calls for step in self.attempt(*call)])
        self.source += f"fn main() {self.main[0]}\n"

    def run(self, max_steps):
        """The lines printed, the steps taken, and whether that was too many."""
        self.printed, self.steps, self.max_steps = [], 0, max_steps
        try:
            self.main[1]({})
        except Failure as failure:
            assert failure.kind == "step_limit"
        return self.printed, self.steps, self.steps > max_steps

    def step(self):
        self.steps += 1
        if self.steps > self.max_steps:
            raise Failure("step_limit")

    def fresh(self):
        self.serial += 1
        return f"v{self.serial}"

    def function(self, name):
        scope = {"names": [("a", "int", False), ("b", "int", False)], "in_loop": False}
        lets = []
        for kind, source, value in START:
            scope["names"].append((variable := self.fresh(), kind, True))
            literal = source, lambda env, value=value: value
            lets.append(self.bind(f"let {variable}: {TYPES[kind]}", variable, literal))
        body = self.sequence(
            [*lets, *self.statements(scope, self.depth), self.leave(scope, "return")]
        )

        def call(a, b):
            try:
                body[1]({"a": a, "b": b})
            except Leave as leave:
                return leave.value

        self.functions.append((name, call))
        return f"fn {name}(a: Int, b: Int) -> Int {body[0]}\n"

    def expression(self, kind, scope, depth):
        names = [name for name, its_kind, _ in scope["names"] if its_kind == kind]
        roll = self.random.random()
        if names and (depth <= 0 or roll < 0.3):
            if kind == "int" and roll < 0.1:
                number = self.random.randrange(1, 9)
                return str(number), lambda env: number
            name = self.random.choice(names)
            return name, lambda env: env[name]
        if kind == "bool" and depth > 0 and roll < 0.3:
            left, right = (self.expression("bool", scope, depth - 1) for _ in range(2))
            if roll < 0.15:
                return f"({left[0]} and {right[0]})", lambda env: left[1](env) and right[1](env)
            return f"({left[0]} or {right[0]})", lambda env: left[1](env) or right[1](env)
        if kind == "int" and roll < 0.4 and self.functions:
            return self.call(scope, depth - 1)
        if kind == "int" and roll < 0.45:
            return self.fold(scope, depth - 1)
        source, kinds, operation = self.random.choice(FORMS[kind])
        parts = [self.expression(each, scope, depth - 1) for each in kinds.split()]
        text = source.format(*(part[0] for part in parts))
        return text, lambda env: operation(*(part[1](env) for part in parts))

    def call(self, scope, depth):
        name, function = self.random.choice(self.functions)
        x, y = (self.expression("int", scope, depth) for _ in range(2))
        if self.random.random() < 0.5:
            return f"{name}({x[0]}, {y[0]})", lambda env: function(x[1](env), y[1](env))
        return f"{name}(b: {x[0]}, a: {y[0]})", lambda env: function(b=x[1](env), a=y[1](env))

    def fold(self, scope, depth):
        items, start = self.expression("list", scope, depth), self.expression("int", scope, depth)
        text = self.random.choice([name for name, kind, _ in scope["names"] if kind == "text"])
        is_called = self.random.random() < 0.5  # one that can fail is not inlined

        def evaluate(env):
            visited, total = items[1](env), start[1](env)
            for item in visited:
                for _ in range(1 + is_called):
                    self.step()
                total = remainder(total + item + len(env[text]), 31)
            return total

        never = 'if false { fail("never") } ' if is_called else ""
        combine = f"fn(t: Int, x: Int) -> Int {{ {never}return rem(t + x + len({text}), 31) }}"
        return f"fold({items[0]}, {start[0]}, {combine})", evaluate

    def bind(self, head, name, value):
        return f"{head} = {value[0]}", lambda env: env.update({name: value[1](env)})

    def attempt(self, source, evaluate):
        """Two statements: a call under `try`, and printing whether it succeeded."""
        name = self.fresh()

        def outcome(env):
            try:
                evaluate(env)
            except Failure as failure:
                if failure.kind == "step_limit":
                    raise
                return "false"
            return "true"

        show = f"print(to_text({name}.ok))", lambda env: self.printed.append(env[name])
        return [self.bind(f"let {name}", name, (f"try {source}", outcome)), show]

    def sequence(self, statements):
        def run(env):
            for statement in statements:
                self.step()
                statement[1](env)

        return "{\n" + "".join(f"{statement[0]}\n" for statement in statements) + "}", run

    def block(self, scope, depth, *names, **changes):
        inner = scope | changes | {"names": [*scope["names"], *names]}
        return self.sequence(self.statements(inner, depth))

    def leave(self, scope, how):
        value = self.expression("int", scope, 1)
        source = {"return": f"return rem({value[0]}, 50)", "fail": 'fail("no")'}.get(how, how)

        def run(env):
            if how == "fail":
                raise Failure("action")
            raise Leave(how, remainder(value[1](env), 50) if how == "return" else None)

        return source, run

    def statements(self, scope, depth):
        forms = {"let": 3, "set": 5}
        forms |= {} if self.is_pure else {"print": 2, "try": bool(self.functions)}
        forms |= {"if": 3, "match": 1, "loop": 2} if depth > 0 else {}
        forms |= {"break": 1, "continue": 1} if scope["in_loop"] and depth < 2 else {}
        forms |= {"return": 0.2, "fail": 0.1} if depth < 3 else {}
        made, count = [], self.random.randrange(depth + 1, depth + 4)
        for form in self.random.choices(list(forms), list(forms.values()), k=count):
            if form == "try":
                made += self.attempt(*self.call(scope, 2))
            elif hasattr(self, f"{form}_statement"):
                made.append(getattr(self, f"{form}_statement")(scope, depth - 1))
            else:
                made.append(self.leave(scope, form))
        return made

    def let_statement(self, scope, _depth):
        name, kind = self.fresh(), self.random.choice(["int", *TYPES])
        value = self.expression(kind, scope, 2)
        scope["names"].append((name, kind, True))
        return self.bind(f"let {name}", name, value)

    def set_statement(self, scope, _depth):
        name, kind, _ = self.random.choice([each for each in scope["names"] if each[2]])
        return self.bind(f"set {name}", name, self.expression(kind, scope, 2))

    def print_statement(self, scope, _depth):
        value = self.expression("text", scope, 2)
        return f"print({value[0]})", lambda env: self.printed.append(value[1](env))

    def if_statement(self, scope, depth):
        test, then = self.expression("bool", scope, 2), self.block(scope, depth)
        other = self.block(scope, depth) if self.random.random() < 0.5 else ("", lambda env: None)
        source = f"if {test[0]} {then[0]}" + (f" else {other[0]}" if other[0] else "")
        return source, lambda env: (then if test[1](env) else other)[1](env)

    def match_statement(self, scope, depth):
        name, of_shape = self.fresh(), self.random.random() < 0.5
        subject = self.expression("shape" if of_shape else "map", scope, 1)
        hit, miss = self.block(scope, depth, (name, "int", False)), self.block(scope, depth)

        def run(env):
            value = subject[1](env)
            env[name] = (value[1] if value[0] == "Box" else None) if of_shape else value.get(1)
            (miss if env[name] is None else hit)[1](env)

        if of_shape:
            arms = f"Box {{ n: {name}, .. }} => {hit[0]} _ => {miss[0]}"
            return f"match [{subject[0]}][0] {{ {arms} }}", run
        return f"match get({subject[0]}, 1) {{ none => {miss[0]} some({name}) => {hit[0]} }}", run

    def loop_statement(self, scope, depth):
        name, form = self.fresh(), self.random.choice(["for", "repeat", "loop"])
        count, items = self.random.randrange(4), self.expression("list", scope, 1)
        bound = [(name, "int", False)] if form == "for" else []
        body = self.block(scope, depth, *bound, in_loop=True)
        if form == "loop":
            tick = self.bind(f"set {name}", name, (f"{name} + 1", lambda env: env[name] + 1))
            stop = self.sequence([self.leave(scope, "break")])
            guard = f"if {name} > {count} {stop[0]}", lambda env: env[name] > count and stop[1](env)
            body = self.sequence([tick, guard, (f"if true {body[0]}", body[1])])

        def run(env):
            for item in items[1](env) if form == "for" else range(count if form == "repeat" else 9):
                self.step()
                env.update({name: item} if bound else {})
                try:
                    body[1](env)
                except Leave as leave:
                    if leave.how == "return":
                        raise
                    if leave.how == "break":
                        break

        head = {"for": f"for {name} in {items[0]}", "repeat": f"repeat {count}", "loop": "loop"}
        loop = f"{head[form]} {body[0]}", run
        if form != "loop":
            return loop
        counted = self.sequence([self.bind(f"let {name}", name, ("0", lambda env: 0)), loop])
        return f"if true {counted[0]}", counted[1]
