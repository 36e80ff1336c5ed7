"""Runs a compiler, and notes the command for compile_commands.json: note_command.py FILE CC ARG...

bear does the same by watching every process, which makes a libtool build several times slower.
"""

import json
import os
import sys

notes, *command = sys.argv[1:]
sources = [word for word in command if word.endswith((".c", ".cc"))]
if "-c" in command and sources:
    entry = {"directory": os.getcwd(), "file": sources[0], "arguments": command}
    with open(notes, "a") as file:
        file.write(json.dumps(entry) + "\n")
os.execvp(command[0], command)
