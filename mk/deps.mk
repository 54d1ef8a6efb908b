# The one place that installs anything.

BUILD_PACKAGES := gcc g++ libc6-dev libcsv-dev libsqlite3-dev libjansson-dev libzstd-dev zlib1g-dev
RUN_PACKAGES := gnuplot-nox fonts-liberation binutils
TEST_PACKAGES := libcmocka-dev python3 sqlite3 zstd jq

.PHONY: deps
deps: ## install what is missing to build, draw and test (Debian and Ubuntu)
	@mk/install-packages $(BUILD_PACKAGES) $(RUN_PACKAGES) $(TEST_PACKAGES)

# $(call require_headers,HEADERS,PACKAGES) names the packages instead of leaving it to a compiler error.
define require_headers
@mkdir -p $(@D)
@printf '#include <%s>\n' stdarg.h stddef.h setjmp.h $(1) | $(CC) $(ALL_CPPFLAGS) -E -x c -o /dev/null - || { \
    echo "A compiler or library is missing. Run 'make deps', or install: $(2)" >&2; exit 1; }
@touch $@
endef

# Waiting for deps lets `make -j deps demo` work.
$(BUILD)/libraries-found: | $(filter deps,$(MAKECMDGOALS))
	$(call require_headers,csv.h sqlite3.h jansson.h zstd.h zlib.h,$(BUILD_PACKAGES))

$(BUILD)/cmocka-found: | $(filter deps,$(MAKECMDGOALS))
	$(call require_headers,cmocka.h,$(TEST_PACKAGES))
