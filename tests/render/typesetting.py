"""Compile results as a paper would."""

import re
import subprocess

import pytest
from support import program

CLASSES = {
    "article": "{article}",
    "article in two columns": "[twocolumn]{article}",
    "ACM": "[sigconf,balance=false]{acmart}",  # A last page without text cannot be balanced.
    "IEEE": "[conference]{IEEEtran}",
    "Springer": "{llncs}",
}


def compiled(folder, results, layout="{article}"):
    """The text of the PDF, if it compiles and nothing sticks out."""
    pdflatex, pdftotext = program("pdflatex"), program("pdftotext")
    name = re.search(r"{(\w+)}", layout)[1]
    if subprocess.run([program("kpsewhich"), f"{name}.cls"], capture_output=True, check=False).returncode:
        pytest.skip(f"{name}.cls is not installed")
    body = "\\clearpage\n".join(each.to_latex() for each in results)
    opening = r"\usepackage{booktabs}\begin{document}\title{A}\author{B}\maketitle"  # ACM's columns start there.
    (folder / "paper.tex").write_text(f"\\documentclass{layout}{opening}\n{body}\\end{{document}}", encoding="utf-8")
    words = [pdflatex, "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(words, cwd=folder, capture_output=True, timeout=120, check=False)
    assert done.returncode == 0, done.stdout[-1500:]
    faults = re.findall(rb"Overfull.*|Float too large.*", done.stdout)
    assert not faults, faults
    return subprocess.run([pdftotext, "paper.pdf", "-"], cwd=folder, capture_output=True, check=True).stdout.decode()
