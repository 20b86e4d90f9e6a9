"""A third format, with only the methods that a dialect must have: a `toy.json` that lists phrases and spells."""

from seraph_validator.core.diagnostics import Diagnostic, Rule
from seraph_validator.core.files import walk
from seraph_validator.core.parsing.json_reader import read_json
from seraph_validator.dialects.base import Dialect, PackageLocation, Summary
from seraph_validator.dialects.description import Description, Part, Right, compare_permissions, digest_of
from seraph_validator.dialects.ratings import Cost, tokens

SHOUTING = Rule(
    "toy-shouting",
    "error",
    "A phrase is all capitals",
    "The toy host refuses to shout.",
    "The toy host",
    {"toy.json": '{"phrases": {"greeting": "HELLO"}}'},
    dialect="toy",
)


class Toy(Dialect):
    def find(self, found_files, options):
        return [PackageLocation("toy", file.folder, file.name) for file in found_files.files]

    def check(self, location, context):
        document = read_json(context.text(location.manifest))
        toy = document.value
        for name, phrase in toy["phrases"].items():
            if phrase.isupper():
                context.report(Diagnostic(SHOUTING, document.at("phrases", name), "this shouts", "use lower case"))
        return Summary(toy["id"], toy["version"]), toy

    def rules(self):
        return [SHOUTING]

    def parts(self, package, files):
        phrases = package["phrases"].items()
        return tuple(Part("phrase", name, "", "low", Cost(tokens(phrase)), phrase) for name, phrase in phrases)

    def describe(self, package, files):
        return Description(
            dialect="toy",
            id=package["id"],
            version=package["version"],
            name=package["id"],
            trust=None,
            parts=self.parts(package, files),
            permissions=compare_permissions([Right("spell", spell) for spell in package["spells"]], [], []),
            required_config=(),
            needs_approval=False,
            approval_reasons=(),
            digests={"package": digest_of(files, [name for name, kind in walk(files) if kind == "file"])},
        )

    def version_key(self, version):
        return int(version)


DIALECT = Toy()
