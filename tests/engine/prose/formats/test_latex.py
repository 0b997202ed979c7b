"""Tests LaTeX."""

import re

import pytest
from document_checks import (
    check_adversarial_translations,
    check_ghost_text,
    check_hover,
    check_round_trip,
    check_translation,
)

DOCUMENT = r"""\documentclass{article}
\usepackage[utf8]{inputenc}
\newcommand{\tool}{some words here}
\title{A short report}
\begin{document}
\section{Getting started}\label{sec:start}
We \emph{use} \texttt{a\_b} and $x^2$~\cite{key} in \LaTeX{} with 5\% of Fig.~\ref{fig:a}.
Read \href{https://a.example/a%20b}{the manual} first.\footnote{It is short.} % Check this.

\begin{itemize}
  \item Keep {\bf all keys} here.
\end{itemize}
\begin{tabular}{l|l}
The name & The meaning \\ \hline
\end{tabular}
\begin{verbatim}
some code here
\end{verbatim}
\end{document}
"""


def parse_structure(source):
    source = source.replace(r"~\ref", r"\ref")  # a tie is a space, which Japanese omits
    unescaped = re.sub(r"\\(?:[%&$#_{}]|(?:text(?:backslash|ascii\w+|less|greater|bar)|[lr]brack)\{\})", "", source)
    return re.findall(r"\\[A-Za-z]+|[\\%&$#_{}^~]", unescaped)


@pytest.mark.parametrize(
    ("marked_source", "expected"),
    [
        ("The client\\todo{Check this.} §sends it.", "The client sends it."),
        ("The client\\todo[inline]{§Check this.} sends it.", "Check this."),
        ("It\\marginpar{A \\emph{long {old}} note} §works.", "It works."),
        ("It is §fast \\cite<see>[p.~4]{a} and small.", "It is fast and small."),
        ("It is §fast \\parencites[1]{a}[2]{b} and small.", "It is fast and small."),
        ("It is §fast~\\citep*[see][]{a,b}.", "It is fast."),
        ("\\textcite{doe} §showed it.", "`doe` showed it."),
        ("\\citeauthor*{doe} §showed it.", "`doe` showed it."),
        ("As \\Citet[p.~2]{doe} §showed.", "As `doe` showed."),
        ("§Get \\href{https://a.example/a%20b}{the manual} now.", "Get the manual now."),
        ("§Get \\url{https://a.example/a%20b} now.", "Get `https://a.example/a%20b` now."),
        ("The §value $a +\nb$ is \\verb|%x| here.", "The value `a + b` is `%x` here."),
        ("The \\gls{api} takes \\SI{3}{ms} per §call.", "The `api` takes `\\SI{3}{ms}` per call."),
        ("\\begin{frame}{The §plan}\nText", "The plan"),
        ("\\caption{The §first\nrun.}\nText", "The first run."),
        ("\\hypersetup{\n  pdftitle={Some §words here},\n}", None),
        ("\\newcommand{\\a}[1]{%\n  some §words\n}", None),
        ("So \\begin{equation}\n§speed = x\n\\end{equation}", None),
        ("See \\ref{§sec:long name} here.", "See `sec:long name` here."),
        ("\\begin{figure}[§htb]", None),
    ],
)
def test_hover(marked_source, expected):
    check_hover("latex", marked_source, expected)


@pytest.mark.parametrize(
    "marked_source",
    [
        "a✓ $b✗$ c✓ \\cite{d✗} \\emph{e✓} \\fo✗o \\label{f✗",
        "\\documentclass{a✗}\nb✗\n\\title{c✓}\n\\begin{document}\nd✓",
        "a $b\n\nc✓",
        "\\begin{lstlisting}\n% a✗\n\n\\end{lstlisting} b✓",
    ],
)
def test_ghost_text(marked_source):
    check_ghost_text("latex", marked_source)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            "Use \\LaTeX, \\TeX and \\emph{old keys}~\\cite{a} for $x$.",
            "訳\\LaTeX,\\TeX{}訳\\emph{訳訳}~\\cite{a}訳$x$。",
        ),
        (
            "\\section[Short]{Long title}\\label{a}\n\\includegraphics{some file}\n",
            "\\section[Short]{訳訳}\\label{a}\n\\includegraphics{some file}\n",
        ),
        ("One & Two \\\\\n", "訳 & 訳 \\\\\n"),
    ],
)
def test_translation(source, expected):
    check_translation("latex", source, expected)


def test_identity_round_trip():
    check_round_trip("latex", DOCUMENT)


def test_adversarial_translation_keeps_structure():
    check_adversarial_translations("latex", DOCUMENT, parse_structure)
