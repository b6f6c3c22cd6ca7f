# The front door. CMake builds; each goal first installs the Debian packages that it lacks.

BUILD = cmake --build $(1) --parallel $(shell nproc) --target
MAKEFLAGS += --no-print-directory

.PHONY: all demo test lint bench clean
.NOTPARALLEL:

all:
	@scripts/install.sh build
	cmake -S . -B build --log-level=WARNING
	$(call BUILD,build) runlet staalc

demo: all
	@scripts/demo.sh build/runlet

test:
	@scripts/install.sh build test lint
	cmake -S . -B build --log-level=WARNING -DSLUICE_WERROR=ON
	$(call BUILD,build) runlet staalc bench_programs test_libraries
	cmake -S . -B build/sanitize --log-level=WARNING -DSLUICE_WERROR=ON -DSLUICE_SANITIZE=ON
	$(call BUILD,build/sanitize) runlet staalc unit_tests
	python3 scripts/check.py tests lint

lint:
	@scripts/install.sh build lint
	cmake -S . -B build --log-level=WARNING
	python3 scripts/check.py lint

# For example: make bench ARGS="R1 --workload group_by"
bench:
	@scripts/install.sh build bench
	cmake -S . -B build --log-level=WARNING
	$(call BUILD,build) runlet staalc bench_programs
	python3 bench/run.py $(ARGS)

clean:
	rm -rf build
