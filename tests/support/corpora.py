"""A corpus small enough to hold in one's head."""

from goldtrace.answering.documents.folders import read_corpus
from goldtrace.answering.documents.library import Library

OFFICE = {
    "leave.md": "---\nversion: 1.10\ndate: 2025-01-31\nsupersedes: old/leave.md\n---\n\n# Leave\n\n"
    "Staff get **28 days** of leave a year.\n\n## Carrying over\n\n"
    "Five days may be carried over. See the [desk plan](desks.csv).\n\n"
    "| Grade | Days |\n|---|---|\n| Trainee | 20 |\n",
    "old/leave.md": "# Leave\n\nStaff get 25 days of leave a year.\n",
    "desks.csv": "Team,Room,Desks\nPayroll,Annex,6\nDesign,Loft,9\n",
    "annex.md": "# Annex\n\nThe Annex closes at 18:00 on weekdays.\n",
    "ontology.yaml": "entities:\n- {name: Payroll, aliases: [wages], relations: {housed_in: Annex}}\n"
    "- {name: Annex, documents: [annex.md]}\n",
}


def written(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def library_of(folder, files=OFFICE):
    return Library(read_corpus(written(folder, files)))
