"""Random Runlet programs, each with a plain model of what it must do.

An expression is a pair: its source, and a function from an environment to its value. The model
has no tasks and no optimisations, so it shares no mistakes with the lowering.
"""

import random
from collections import Counter

MODULUS = 101
REPLIES = {"fine": None, "denied": ("DENIED", False), "busy": ("BUSY", True)}


class Failure(Exception):
    def __init__(self, code, retryable=False):
        self.code, self.retryable = code, retryable


class Skip(Exception):
    def __init__(self, loop):
        self.loop = loop


class Break(Exception):
    def __init__(self, value):
        self.value = value


class Unspecified(Exception):
    """A skip and a failure side by side, of which either may win."""


class Lazy:
    def __init__(self, evaluate, env):
        self.evaluate, self.env, self.outcome = evaluate, env, None

    def __call__(self):
        if self.outcome is None:
            self.outcome = settle(lambda: self.evaluate(self.env))
        if isinstance(self.outcome, Exception):
            raise self.outcome
        return self.outcome


def settle(part):
    try:
        return part()
    except (Failure, Skip) as error:
        return error


def together(*parts):
    """Demand every part, then report the leftmost failure."""
    outcomes = [settle(part) for part in parts]
    errors = [outcome for outcome in outcomes if isinstance(outcome, Exception)]
    if len({type(error) for error in errors}) > 1:
        raise Unspecified
    if errors:
        raise errors[0]
    return outcomes


def strict(source, function, *parts):
    def evaluate(env):
        return function(*together(*(lambda part=part: part[1](env) for part in parts)))

    return source.format(*(part[0] for part in parts)), evaluate


def remainder(a, b):
    if b == 0:
        raise Failure("RL5102")
    return a % b


class Program:
    """`source`, and run(), which gives the result or the failure's code and fills `calls`."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.seed, self.serial, self.effects = seed, 0, 0
        self.calls = Counter()
        self.may_read_more = False
        body, self.evaluate = self.block({"names": [], "elements": [], "loop": None}, 4)
        self.source = body[1:-1]

    def run(self):
        outcome = settle(lambda: self.evaluate({}))
        return outcome.code if isinstance(outcome, Failure) else outcome

    def fresh(self, prefix):
        self.serial += 1
        return f"{prefix}{self.serial}"

    def expression(self, scope, depth):
        forms = {self.name: 4, self.literal: 1}
        if depth > 0:
            forms |= {self.sum: 4, self.call: 4, self.conditional: 2, self.risky: 0.5}
            forms |= {self.block_if: 1.5, self.for_loop: 1, self.fold: 1, self.boundary: 2}
            forms |= {self.after: 1, self.containers: 1, self.fail: 0.3}
        return self.random.choices(list(forms), list(forms.values()))[0](scope, depth - 1)

    def several(self, count, scope, depth):
        return [self.expression(scope, depth) for _ in range(count)]

    def literal(self, _scope, _depth):
        number = self.random.randrange(10)
        return str(number), lambda env: number

    def name(self, scope, depth):
        if not scope["names"]:
            return self.literal(scope, depth)
        name = self.random.choice(scope["names"][-6:])
        return name, lambda env: env[name]()

    def sum(self, scope, depth):
        source = f"(({{}} + 3 * {{}}) % {MODULUS})"
        return strict(source, lambda a, b: (a + 3 * b) % MODULUS, *self.several(2, scope, depth))

    def risky(self, scope, depth):
        parts = self.several(2, scope, depth)
        return strict("({} % ({} % 4))", lambda a, b: remainder(a, b % 4), *parts)

    def containers(self, scope, depth):
        source, function = self.random.choice(
            [
                ("([{}] + [{}])[1]", lambda a, b: b),
                ("{{ b: {}, a: {} }}.b", lambda a, b: a),
                ('({{ k: {} }} + {{ ["k"]: {} }}).k', lambda a, b: b),
                ("list.length(list.range({}, {}))", lambda a, b: max(b - a, 0)),
            ]
        )
        return strict(source, function, *self.several(2, scope, depth))

    def fail(self, _scope, _depth):
        self.effects += 1
        code = self.fresh("CODE")

        def evaluate(_env):
            raise Failure(code)

        return f'fail("{code}", "as planned")', evaluate

    def call(self, scope, depth):
        tool = self.random.choice(["read", "read", "write"])
        reply = self.random.choices(list(REPLIES), [16, 1, 1])[0]
        self.effects += tool == "write"
        site, elements = self.fresh(f"{self.seed}."), scope["elements"]
        argument = self.expression(scope, depth)

        def evaluate(env):
            value = argument[1](env)
            self.calls[tool, reply, site, tuple(env[name]() for name in elements), value] = 1
            if REPLIES[reply]:
                raise Failure(REPLIES[reply][0], REPLIES[reply][1] and tool == "read")
            return value

        fields = f'reply: "{reply}", site: "{site}", at: [{", ".join(elements)}]'
        return f"s.{tool}({{ {fields}, v: {argument[0]} }}).v", evaluate

    def condition(self, scope, depth):
        forms = ["even", "even", "less"] + ["not", "and", "or"] * (depth > 0)
        form = self.random.choice(forms)
        if form == "even":
            return strict("{} % 2 == 0", lambda a: a % 2 == 0, self.expression(scope, depth))
        if form == "less":
            return strict("{} < {}", lambda a, b: a < b, *self.several(2, scope, depth))
        left = self.condition(scope, depth - 1)
        if form == "not":
            return strict("not ({})", lambda a: not a, left)
        right, decisive = self.condition(scope, depth - 1), form == "or"
        source = f"({left[0]} {form} {right[0]})"
        return source, lambda env: decisive if left[1](env) == decisive else right[1](env)

    def choose(self, source, test, then, otherwise):
        text = source.format(test=test[0], then=then[0], otherwise=otherwise[0])
        return text, lambda env: (then if test[1](env) else otherwise)[1](env)

    def conditional(self, scope, depth):
        parts = self.condition(scope, depth), *self.several(2, scope, depth)
        return self.choose("({then} if {test} else {otherwise})", *parts)

    def block_if(self, scope, depth):
        parts = self.condition(scope, depth), self.block(scope, depth), self.block(scope, depth)
        return self.choose("(if {test} {then} else {otherwise})", *parts)

    def after(self, scope, depth):
        first, body = self.expression(scope, depth), self.block(scope, depth)

        def evaluate(env):
            # What the block is sure to demand has started, and a failure does not undo that.
            try:
                first[1](env)
                return body[1](env)
            except (Failure, Skip):
                self.may_read_more = True
                raise

        return f"(after {first[0]} {body[0]})", evaluate

    def boundary(self, scope, depth):
        retries, inside = self.random.randrange(3), scope | {"loop": None}
        body, handler = self.block(inside, depth), self.block(inside, depth)
        error = self.fresh("e")

        def evaluate(env):
            # Every reply is the same each time, so each try ends as the first one does.
            try:
                return body[1](env)
            except Failure as failure:
                attempt = retries if failure.retryable else 0
                return handler[1](env) + len(failure.code) + 20 * attempt

        extra = f"text.length({error}.code) + 20 * {error}.attempt"
        caught = f"{{ return (if true {handler[0]} else {{ return 0 }}) + {extra} }}"
        return f"(boundary retry {retries} {body[0]} catch {error} {caught})", evaluate

    def loop_parts(self, scope, depth, accumulator=None):
        element = self.fresh("x")
        start = self.expression(scope, depth)
        items = strict("list.range({} % 4, 3)", lambda a: range(a % 4, 3), start)
        inside = {
            "names": [*scope["names"], element, *filter(None, [accumulator])],
            "elements": [*scope["elements"], element],
            "loop": element,
        }
        return element, items, self.block(inside, depth, may_break=accumulator is not None)

    def for_loop(self, scope, depth):
        element, items, body = self.loop_parts(scope, depth)

        def evaluate(env):
            total = 0
            for item in items[1](env):
                outcome = settle(lambda item=item: body[1](env | {element: lambda: item}))
                if not isinstance(outcome, Exception):
                    total = (total * 7 + outcome + 1) % MODULUS
                elif not isinstance(outcome, Skip) or outcome.loop != element:
                    raise outcome
            return total

        loop = f"for {element} in {items[0]} {body[0]}"
        return f"(fold t = 0 for r in ({loop}) {{ return (t * 7 + r + 1) % {MODULUS} }})", evaluate

    def fold(self, scope, depth):
        accumulator, seed = self.fresh("a"), self.expression(scope, depth)
        element, items, body = self.loop_parts(scope, depth, accumulator)

        def evaluate(env):
            value, visited = together(lambda: seed[1](env), lambda: items[1](env))
            for item in visited:
                bound = {element: lambda i=item: i, accumulator: lambda v=value: v}
                try:
                    value = body[1](env | bound)
                except Break as stop:
                    return stop.value
                except Skip as skip:
                    if skip.loop != element:
                        raise
            return value

        return f"(fold {accumulator} = {seed[0]} for {element} in {items[0]} {body[0]})", evaluate

    def guard(self, kind, scope, depth):
        test = self.condition(scope, depth)
        value = self.expression(scope, depth) if kind == "break" else None

        def evaluate(env):
            if not test[1](env):
                return
            if kind == "assert":
                raise Failure("ASSERTION_FAILED")
            raise Skip(scope["loop"]) if kind == "skip" else Break(value[1](env))

        if kind == "assert":
            return f"assert(not ({test[0]}))", evaluate
        return (f"break {value[0]}" if value else "skip") + f" if {test[0]}", evaluate

    def block(self, scope, depth, may_break=False):
        kinds = {"let": 6, "_": 0.7, "assert": 0.2, "skip": bool(scope["loop"]), "break": may_break}
        lines, statements = [], []
        for _ in range(self.random.randrange(depth + 2) if depth >= 0 else 0):
            kind = self.random.choices(list(kinds), list(kinds.values()))[0]
            if kind not in ("let", "_"):
                source, evaluate = self.guard(kind, scope, depth - 1)
                lines.append(source)
                statements.append((None, False, evaluate))
                continue
            effects, name = self.effects, self.fresh("v") if kind == "let" else "_"
            source, evaluate = self.expression(scope, depth)
            lines.append(f"{name} = {source}")
            statements.append((name, kind == "_" or self.effects > effects, evaluate))
            if kind == "let":
                scope = scope | {"names": [*scope["names"], name]}
        result = self.expression(scope, depth)

        def run(env):
            roots = []
            for name, is_root, evaluate in statements:
                if name is None:
                    together(*roots)
                    roots = []
                    evaluate(env)
                else:
                    env = env | {name: Lazy(evaluate, env)}
                    roots += [env[name]] * is_root
            return together(*roots, lambda: result[1](env))[-1]

        return "{\n" + "\n".join([*lines, f"return {result[0]}"]) + "\n}", run
