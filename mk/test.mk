# tests/README.md describes each kind of test.

UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/test_*.c))
TEST_SUPPORT := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard tests/support/*.c))
SHARED ?= ../shared
# ThreadSanitizer otherwise sleeps for a second at the end of every command.
export TSAN_OPTIONS ?= atexit_sleep_ms=0
PYTHON_TEST = UMSCOPE=$(abspath $(PROGRAM)) SHARED=$(abspath $(SHARED)) SANITIZE=$(SANITIZE) PYTHONPATH=tests/support \
              PYTHONDONTWRITEBYTECODE=1 python3
# $(call python_tests,FOLDER) runs its test_*.py; ONLY=word narrows that to test_word*.py.
python_tests = $(PYTHON_TEST) -m unittest discover -s $(1) -p 'test_$(ONLY)*.py'

.PHONY: test test-unit test-cli test-system test-corpus test-browser test-packaging
test: test-unit test-cli test-system test-corpus ## run the tests that need no GPU and no vendor tools

$(TEST_SUPPORT) $(UNIT_TESTS:$(BUILD)/tests/%=$(BUILD)/obj/tests/unit/%.o): | $(BUILD)/cmocka-found

$(BUILD)/tests/test_%: $(BUILD)/obj/tests/unit/test_%.o $(TEST_SUPPORT) $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) -lcmocka

test-unit: $(filter $(BUILD)/tests/test_$(ONLY)%,$(UNIT_TESTS))
	@failed=0; for test in $^; do $$test || failed=1; done; exit $$failed

test-cli: $(PROGRAM)
	@$(PYTHON_TEST) tests/transcripts.py $(if $(UPDATE),--update) $(wildcard tests/cli/$(ONLY)*.t) \
	    $$(grep -ls '^```console' $(ONLY)*.md docs/$(ONLY)*.md)

test-system: $(PROGRAM)
	@$(call python_tests,tests/system)

test-corpus: $(PROGRAM)
ifeq ($(wildcard $(SHARED)/corpus),)
	@echo "Skipping the corpus tests: there is no $(SHARED)/corpus."
else
	@$(call python_tests,tests/corpus)
endif

test-browser: $(PROGRAM) ## test the report in headless Chromium and Firefox (needs both, pdftotext and `npm ci`)
	UMSCOPE=$(abspath $(PROGRAM)) npm test --silent

test-packaging: ## build the last commit's tarball, package and static binary, and use each
	@$(call python_tests,tests/packaging)
