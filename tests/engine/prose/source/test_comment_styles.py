"""Tests comment styles across languages. `⟦` and `⟧` enclose each expected sentence, and `‸` marks the offset."""

import pytest
from marked_sentences import check_sentences

from seqassist.engine.prose import ProseParser


@pytest.mark.parametrize(
    ("language", "marked_source"),
    [
        ("lua", "---@param name string ⟦The name of the buffer⟧\n---@return boolean ok ⟦Whether it was loaded⟧\n"),
        ("lua", "---@field timeout? integer ⟦How long to wait⟧\n---@class Config\n"),
        ("lua", "---@param opts table|nil ⟦extra options for the picker⟧\n"),
        ("lua", "-- @tparam string path ⟦where the file lives⟧\n-- @treturn number ⟦the size in bytes⟧\n"),
        (
            "php",
            (
                "<?php\n/**\n * @param array<string, int> $map ⟦Counts keyed by word⟧\n"
                " * @return Collection<int, User> ⟦The matching users⟧\n */\n"
            ),
        ),
        ("php", "<?php\n/** @var int ⟦Seconds before the token expires⟧ */\n"),
        ("erlang", "%% @doc ⟦Starts the supervisor.⟧\n%% @spec start() -> ok\n%% @end\n"),
        ("r", "#' @param x,y ⟦Numeric vectors of equal length.⟧\n#' @importFrom stats median sd\n#' @export\n"),
        ("r", "#' ⟦Fit the model⟧\n#' @examples\n#' fit <- train(iris)\n#' plot fit\n"),
        (
            "swift",
            (
                "/// - Parameter url: ⟦The address to load.⟧\n/// - Returns: ⟦The decoded image.⟧\n"
                "/// - Throws: ⟦An error if offline.⟧\n"
            ),
        ),
        (
            "csharp",
            '/// <summary>\n/// ⟦Gets the user⟧\n/// </summary>\n/// <seealso cref="Other"/>\n/// <inheritdoc/>\n',
        ),
        (
            "csharp",
            (
                '/// <example>⟦Call it once⟧</example>\n/// <list type="bullet">\n'
                "/// <item><description>⟦First choice⟧</description></item>\n/// </list>\n"
            ),
        ),
        (
            "solidity",
            (
                "/// @notice ⟦Transfers tokens to the owner⟧\n/// @dev ⟦Reverts on zero⟧\n"
                "/// @custom:security ⟦non reentrant call⟧\n/// @inheritdoc IERC20\n"
            ),
        ),
        (
            "python",
            (
                'def f():\n    """⟦Load it.⟧\n\n    @param path: ⟦where to look⟧\n    @type path: str\n'
                '    @rtype: list of str\n    """\n'
            ),
        ),
        ("haskell", "-- | ⟦Reverse a list.⟧\n--\n-- @\n-- reverse xs ys\n-- @\nf = 1\n"),
        ("haskell", "-- | ⟦Sum a list.⟧\n--\n-- > total one two\nf = 1\n"),
        ("elixir", '@doc """\n⟦Adds two numbers.⟧\n\n    iex> add(1, 2)\n    3\n"""\n'),
        ("scala", "/** ⟦Builds a graph.⟧\n  * {{{\n  * graph add node\n  * }}}\n  */\n"),
        (
            "rust",
            (
                "/// ⟦Opens it.⟧\n/// ```no_run\n/// # use std::fs;\n/// open the door\n/// ```\n///\n"
                "/// [`File`]: std::fs::File\n/// [the guide]: https://a.example/guide\n"
            ),
        ),
        ("zig", "/// ⟦Frees it⟧\n// zig fmt: off\n"),
        ("java", "/**\n * ⟦Shows it.⟧\n * {@snippet :\n * show the thing\n * }\n */\n"),
        ("lua", "-- @param name ⟦the name of the buffer⟧\n-- @return ⟦the new buffer⟧\n"),
        ("lua", "-- @param n ⟦number of retries⟧\n-- @return ⟦table of results⟧\n"),
        ("lua", "---@param cb fun(err: string): nil ⟦Called on exit⟧\n---@param buf Buffer ⟦The target⟧\n"),
        ("php", "<?php\n/**\n * @param string $name ⟦The login⟧\n * @var Foo $bar\n */\n"),
        ("javascript", "/**\n * ⟦Opens it⟧\n * @custom ⟦used by the router⟧\n */\n"),
    ],
)
def test_excludes_documentation_tags_and_examples(language: str, marked_source: str) -> None:
    check_sentences(language, marked_source)


@pytest.mark.parametrize(
    ("language", "marked_source"),
    [
        ("python", "# ⟦keep this list sorted⟧\n# autopep8: off\n# sourcery skip: use-named-expression\n"),
        ("terraform", "# ⟦Public on purpose⟧\n# tfsec:ignore:aws-s3-enable-logging\n# terrascan:skip=AC_AWS_01\n"),
        ("ruby", "# ⟦Legacy parser⟧\n# :reek:TooManyStatements\n# steep:ignore\n"),
        ("sql", "-- ⟦Adds the index⟧\n-- sqlfluff:disable=L016\n-- changeset bob:12\n"),
        ("kotlin", "// ⟦generated stuff below⟧\n// spotless:off\n// language=SQL\n"),
        ("yaml", "# ⟦Pinned for now⟧\n# zizmor: ignore[unpinned-uses]\n# kics-scan ignore-line\na: 1\n"),
        ("cpp", "// ⟦safe to cast⟧\n// NOLINTNEXTLINE(bugprone-x)\n// coverity[tainted_data]\n"),
        ("css", "/* ⟦Reset the margins⟧ */\n/* purgecss start ignore */\n/* rtl:ignore */\n"),
        ("lua", "-- ⟦set by the host⟧\n---@diagnostic disable-next-line: undefined-global\n"),
        ("perl", "# ⟦needs symbolic refs⟧\n## no critic (ProhibitNoStrict)\n"),
        (
            "javascript",
            (
                "// ⟦The vendor script defines this global before ours is loaded⟧\n"
                "// eslint-disable-next-line no-undef\n// ⟦so it is safe.⟧\n"
            ),
        ),
        ("c", "/* ⟦The length is also needed by the next case of this switch⟧ */\n/* fall through. */\n"),
    ],
)
def test_excludes_tool_directives(language: str, marked_source: str) -> None:
    check_sentences(language, marked_source)


@pytest.mark.parametrize(
    ("language", "marked_source"),
    [
        ("r", '# ⟦load the data⟧\n# df <- read.csv("a.csv")\n# library(dplyr)\n'),
        ("ruby", "# ⟦disabled until Monday⟧\n# users.each do |user|\n#   user.notify!\n# end\n"),
        ("lua", "-- ⟦too slow⟧\n-- if count > 0 then\n--   flush()\n-- end\n"),
        (
            "rust",
            ("// ⟦not needed any more⟧\n// let x = foo.bar()?;\n// #[derive(Debug)]\n// use std::io::{Read, Write};\n"),
        ),
        (
            "java",
            (
                "// ⟦remove after the migration⟧\n// private static final int MAX = 3;\n"
                "// List<String> names = new ArrayList<>();\n// count++;\n"
            ),
        ),
        ("c", "// ⟦debug only⟧\n// int n = 0;\n// char *p = buf;\n// return a + b;\n"),
        ("python", "# ⟦left for debugging⟧\n# assert x == 3\n# del cache[key]\n# @pytest.mark.skip\n"),
        ("sql", "-- ⟦old query⟧\n-- SELECT id, name\n-- FROM users\n-- WHERE active = 1\n-- ORDER BY name;\n"),
        ("dockerfile", "# ⟦no longer needed⟧\n# RUN apt-get install -y curl\n# COPY . /app\n"),
        ("css", "/* ⟦old look⟧ */\n/* color: red; */\n/* margin: 0 auto; */\n"),
        ("sh", "# ⟦try this first⟧\n# git fetch --all\n# docker run -it ubuntu bash\n"),
        ("javascript", "// ⟦old chain⟧\n// fetch(url)\n//   .then(r => r.json())\n//   .catch(log);\n"),
    ],
)
def test_excludes_commented_out_code(language: str, marked_source: str) -> None:
    check_sentences(language, marked_source)


@pytest.mark.parametrize(
    ("language", "marked_source"),
    [
        (
            "python",
            ("# ⟦We keep the socket open because closing it would make the worker\n# return None\n# to the caller.⟧\n"),
        ),
        (
            "javascript",
            "// ⟦This rule is disabled because the version we pin of\n// eslint-plugin-react crashes on it.⟧\n",
        ),
        ("cpp", "// ⟦Everything here lives in an anonymous\n// namespace too.⟧\n"),
        ("c", "/* ⟦If neither flag is set we simply\n * fall through.⟧ */\n"),
        (
            "python",
            (
                "# ⟦The loop exits early when the queue drains, so callers must always\n# continue\n"
                "# from the last offset.⟧\n"
            ),
        ),
        ("javascript", "// ⟦This was discussed at length last week and afterwards\n// @alice agreed to keep it.⟧\n"),
        (
            "python",
            "# ⟦Retry the request when the upstream proxy answers with status\n# 503.⟧ ⟦Anything else is fatal.⟧\n",
        ),
        ("python", "# ⟦Users reach this screen after they click\n# Save in the toolbar.⟧\n"),
        (
            "java",
            (
                "// ⟦The method is slow and allocates a lot, so prefer calling\n// Collections.sort(list)\n"
                "// directly.⟧\n"
            ),
        ),
        ("sh", "# ⟦The installer refuses to run as root, so we never call\n# sudo here.⟧\n"),
        ("plaintext", "⟦Morning Sam,⟧\n⟦the deploy went fine.⟧\n"),
        ("plaintext", "⟦Let me know what you think⟧\n⟦-Tom⟧\n"),
        ("plaintext", "⟦Open the menu at the top of the window and then choose\nSettings from the list.⟧\n"),
        ("plaintext", "⟦We support X, Y, and Z.⟧ ⟦Users can add more.⟧\n"),
        ("plaintext", "⟦See Sect. 4 and Tab. 2 for the numbers.⟧\n"),
        ("plaintext", "⟦Use the ? operator to propagate errors.⟧\n"),
        ("plaintext", "⟦Ask Gov. Lee or Sen. Ortiz about it.⟧\n"),
        ("plaintext", "⟦The call returns a T.⟧ ⟦Callers must check it.⟧\n"),
        ("c", "/* ⟦Note that n = 0 is valid;⟧ */\n"),
        ("c", "/* ⟦Assume size = 0 when the caller passes no buffer;\n * otherwise read it.⟧ */\n"),
        ("python", "# ⟦example: the file is missing;⟧\n"),
        ("python", "# ⟦note: 3 retries are enough here;\n# more would hide the fault.⟧\n"),
        ("python", "# ⟦assert that the file exists⟧\n"),
        ("python", "# ⟦return the sum - or zero;⟧\n"),
        ("sh", "# ⟦git push --force would lose commits here⟧\n"),
        ("sh", "# ⟦docker build -q prints only an id.⟧\n"),
        ("python", "# ⟦ADD support for --verbose later⟧\n"),
        ("python", "# ⟦if x > 0 we have nothing left to do⟧\n"),
        ("python", "# ⟦if len(a) is small there is nothing to do⟧\n"),
        (
            "c",
            (
                "/* ⟦Unlike the other calls in this file, the one named\n"
                " * close() - which never fails - returns nothing.⟧ */\n"
            ),
        ),
        ("plaintext", "⟦did you push it?⟧ ⟦on my side it is green.⟧\n"),
        ("plaintext", "⟦thanks!⟧ ⟦in that case I will merge.⟧\n"),
        ("plaintext", "⟦is that ok?⟧ ⟦to me it looks wrong.⟧\n"),
        ("plaintext", "⟦Press Tab.⟧ ⟦3 options appear.⟧\n"),
        ("plaintext", "⟦Thanks to Ann and J. Smith for this.⟧\n"),
        ("plaintext", "⟦It is a J. Smith design.⟧\n"),
        ("plaintext", "⟦Pass the flag named\n-Werror⟧\n"),
        ("plaintext", "⟦Warnings become errors when you compile using\n-Werror⟧\n"),
        ("plaintext", "⟦Status codes⟧\n200. ⟦all good⟧\n404. ⟦not found⟧\n"),
        ("plaintext", "⟦Morning builds,\nunlike nightly ones, are signed.⟧\n"),
        ("plaintext", "⟦The println! macro writes a line.⟧\n"),
        ("plaintext", "⟦Check is_valid? before saving.⟧\n"),
    ],
)
def test_finds_boundaries_of_prose_that_resembles_code_or_markers(language: str, marked_source: str) -> None:
    check_sentences(language, marked_source)


@pytest.mark.parametrize(
    ("language", "marked_source", "expected"),
    [
        ("go", "/*\nPackage ‸cache stores results.\n*/\npackage cache\n", "Package `cache` stores results."),
        ("go", "// Package ‸ring implements a buffer.\n", "Package `ring` implements a buffer."),
        ("go", "// Package ‸loading is slow.\n", "Package loading is slow."),
        ("r", "#' ‸Calls \\code{mean} on each column.\n", "Calls `mean` on each column."),
        ("scala", "/** ‸Wraps a [[scala.Option]] value. */\n", "Wraps a `scala.Option` value."),
        ("java", "/** {@return ‸the number of open files} */\n", "the number of open files"),
        (
            "elisp",
            ";; ‸Call `save-buffer' before `kill-buffer' runs.\n",
            "Call `save-buffer` before `kill-buffer` runs.",
        ),
        ("kotlin", 'val s = "‸Could not load $name from disk"\n', "Could not load $name from disk"),
        (
            "php",
            "<?php throw new E('‸The file can\\'t be ' . 'read by this user.');\n",
            "The file can't be read by this user.",
        ),
        ("swift", 'let s = "‸Hello \\(name), your trial ended"\n', "Hello `\\(name)`, your trial ended"),
        ("c", "/* ‸Reads a `struct stat' or a `long'. */\n", "Reads a `struct stat` or a `long`."),
        ("python", "# ‸Call `split(' ')` on the users' `name`.\n", "Call `split(' ')` on the users' `name`."),
        ("rust", "/// ‸Borrows `x'` and `&'a str` here.\n", "Borrows `x'` and `&'a str` here."),
        ("dart", "var s = '‸Could not load $name from disk';\n", "Could not load $name from disk"),
        (
            "python",
            's = f"‸Found {len(rows)} rows in the table"; t = go(now)\n',
            "Found `{len(rows)}` rows in the table",
        ),
        ("lua", "local s = [[‸the window is not valid]]\n", "the window is not valid"),
    ],
)
def test_parses_inline_code_and_interpolations(language: str, marked_source: str, expected: str) -> None:
    sentence = ProseParser(language).find_sentence_at(marked_source.replace("‸", ""), marked_source.index("‸"))
    assert sentence
    assert sentence.text == expected


@pytest.mark.parametrize(
    ("language", "marked_source"),
    [
        (
            "python",
            (
                "# ⟦this used to be computed eagerly for every single request⟧\n# total = compute(rows)\n"
                "# ⟦now it is cached.⟧\n"
            ),
        ),
        (
            "python",
            (
                "# ⟦disabled because the staging server rejects large uploads⟧\n# client.upload(path)\n"
                "# ⟦see the ticket for details.⟧\n"
            ),
        ),
        (
            "python",
            (
                "# ⟦the old implementation is kept here for future reference⟧\n# import legacy\n"
                "# ⟦remove it after the release.⟧\n"
            ),
        ),
        (
            "python",
            (
                "# ⟦disabled because the staging server rejects large uploads⟧\n# client.upload(path)\n"
                "# ⟦needs a bigger quota.⟧\n"
            ),
        ),
        (
            "python",
            (
                "# ⟦The scheduler treats the job as finished once the worker sets\n# done = True\n"
                "# in the shared state.⟧\n"
            ),
        ),
    ],
)
def test_joins_code_line_only_before_dependent_clause(language: str, marked_source: str) -> None:
    check_sentences(language, marked_source)
