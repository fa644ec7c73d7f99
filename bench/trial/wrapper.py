"""The only way by which an agent reaches a repository: it runs a command at the root, and logs it with its output.

Usage: python -m daypack.bench.trial.wrapper ARM_FOLDER RUN (question | shell | answer), with any text on stdin.
"""

import subprocess
import sys
from pathlib import Path

from .journal import Plan, Question, append, load_journal, load_plan

MAX_OUTPUT = 29_000  # characters, as an agent's own shell tool cuts them
_TIMEOUT = 300


def act(arm: Path, run: int, action: str, text: str) -> str:
    """Apply an action to the run's first unanswered question, and return what the agent sees."""
    plan = load_plan(arm)
    questions = plan.runs[run]
    position = next((at for at in range(len(questions)) if load_journal(arm, run, at).answer is None), None)
    if position is None:
        return "All questions are answered."
    question = questions[position]
    if action == "question":
        return "\n\n".join(filter(None, [f"Question {position + 1}: {question.query}", question.hook_output]))
    if action not in ("shell", "answer") or not text.strip():
        return "Give `question`, or `shell` or `answer` with its text on standard input."
    if action == "answer":
        append(arm, run, position, answer=text.strip())
        return act(arm, run, "question", "")
    output = run_command(plan, question, text)
    append(arm, run, position, command=text.strip(), output=output)
    return output


def run_command(plan: Plan, question: Question, command: str) -> str:
    try:
        done = subprocess.run(
            ["bash", "-c", command],
            cwd=question.root,
            env=plan.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=_TIMEOUT,
        )
    except subprocess.TimeoutExpired:
        return f"The command was stopped after {_TIMEOUT} seconds."
    output = done.stdout.decode(errors="replace").rstrip("\n")
    return output if len(output) <= MAX_OUTPUT else f"{output[:MAX_OUTPUT]}\n[output cut]"


if __name__ == "__main__":
    folder, number, verb = [*sys.argv[1:], ""][:3]
    print(act(Path(folder), int(number), verb, sys.stdin.read() if verb in ("shell", "answer") else ""))
