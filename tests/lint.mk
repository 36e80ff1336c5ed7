# make lint. The Python tools come from the .venv that ./bootstrap lint makes.

PYTHON ?= $(abs_top_srcdir)/.venv/bin/python

# Found rather than listed, so that no file escapes. The paths start at the top of the sources.
find_sources = $(shell cd $(top_srcdir) && find api bench daemon examples lib tests -type f \( $(1) \))
lint_units = $(call find_sources,-name '*.c' -o -name '*.cc' -o -name '*.cpp')
lint_headers = $(call find_sources,-name '*.h')
lint_scripts = $(call find_sources,-name '*.sh')
lint_typed = $(filter-out tests/%,$(call find_sources,-name '*.py'))

lint: lint-format lint-python lint-shell lint-tidy

lint-format:
	cd $(top_srcdir) && clang-format --dry-run --Werror $(lint_units) $(lint_headers)

lint-python:
	cd $(top_srcdir) && $(PYTHON) -m ruff check --quiet && $(PYTHON) -m ruff format --quiet --diff
	cd $(top_srcdir) && $(PYTHON) -m mypy --strict --no-error-summary $(lint_typed)

lint-shell:
	cd $(top_srcdir) && shellcheck $(wildcard $(abs_top_srcdir)/.ci/run) bootstrap $(lint_scripts)

lint-tidy: compile_commands.json
	$(MAKE) $(AM_MAKEFLAGS) $(lint_units:%=tidy/%.ok) \
		tidy_inputs='$(addprefix $(top_srcdir)/,.clang-tidy $(lint_headers))'

# The analyser's own budget for a function, 225000 nodes, takes six times as long.
TIDY_NODES = 25000
tidy_flags = $(addprefix --extra-arg=,-Xclang -analyzer-config -Xclang max-nodes=$(TIDY_NODES))

# One stamp for each file lets make share out the work and skip what has not changed.
tidy/%.ok: $(top_srcdir)/% $(tidy_inputs) compile_commands.json
	$(AM_V_GEN)$(MKDIR_P) $(@D) && clang-tidy --quiet $(tidy_flags) -p . $< >$@.out 2>&1 || \
		{ cat $@.out; exit 1; }
	$(AM_V_at)mv $@.out $@

# Some files have compiler flags of their own, so clang-tidy is given those of a real build.
compile_commands.json: Makefile
	$(MAKE) $(AM_MAKEFLAGS) mostlyclean-compile mostlyclean-libtool
	rm -f $@.new
	$(MAKE) $(AM_MAKEFLAGS) programs CC='$(note_command) $(CC)' CXX='$(note_command) $(CXX)'
	{ echo '['; sed '$$!s/$$/,/' $@.new; echo ']'; } >$@
	rm $@.new

note_command = $(PYTHON) -S $(abs_top_srcdir)/tests/note_command.py compile_commands.json.new

programs: all
	$(MAKE) $(AM_MAKEFLAGS) $(check_LTLIBRARIES) $(check_PROGRAMS) $(EXTRA_PROGRAMS)

distclean-local:
	rm -rf tidy compile_commands.json

.PHONY: lint lint-format lint-python lint-shell lint-tidy programs
EXTRA_DIST += .clang-format .clang-tidy ruff.toml tests/note_command.py tests/requirements-lint.txt
