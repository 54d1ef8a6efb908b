# Installing and packaging. docs/installing.md is the guide.

PREFIX ?= /usr/local
DESTDIR ?=
ROOT = $(DESTDIR)$(PREFIX)
# umscope looks for its recorder and benchmarks in ../lib/umscope from its own executable.
COMPANIONS = $(ROOT)/lib/umscope
DOCS = $(ROOT)/share/doc/umscope
SAMPLES = $(ROOT)/share/umscope/samples

MAN_PAGE = share/man/man1/umscope.1
BASH_COMPLETION = share/bash-completion/completions/umscope
ZSH_COMPLETION ?= share/zsh/site-functions/_umscope
FISH_COMPLETION = share/fish/vendor_completions.d/umscope.fish

.PHONY: install uninstall dist deb static docs

$(BUILD)/manual/%: $(PROGRAM)
	@mkdir -p $(@D)
	$(PROGRAM) generate $* >$@

# $(call install_tree,FROM,TO,MODE) copies the files of a folder with their paths.
install_tree = cd $(1) && find . -type f -exec sh -c 'install -D -m $(3) "$$1" "$$0/$$1"' "$(2)" {} \;

install: ROOT = $(if $(filter /%,$(firstword $(DESTDIR)$(PREFIX))),,$(CURDIR)/)$(DESTDIR)$(PREFIX)
install: $(PROGRAM) $(addprefix $(BUILD)/manual/,man bash zsh fish) ## install under PREFIX, with the recorder and benchmarks if built
	install -D -m 755 $(PROGRAM) "$(ROOT)/bin/umscope"
	install -D -m 644 $(BUILD)/manual/man "$(ROOT)/$(MAN_PAGE)"
	install -D -m 644 $(BUILD)/manual/bash "$(ROOT)/$(BASH_COMPLETION)"
	install -D -m 644 $(BUILD)/manual/zsh "$(ROOT)/$(ZSH_COMPLETION)"
	install -D -m 644 $(BUILD)/manual/fish "$(ROOT)/$(FISH_COMPLETION)"
	install -D -m 644 -t "$(DOCS)" README.md CHANGELOG.md LICENSE
	$(call install_tree,docs,$(DOCS)/docs,644)
	for folder in bench collect/benchmarks parse; do install -D -m 644 -t "$(DOCS)/$$folder" $$folder/README.md; done
	$(call install_tree,samples,$(SAMPLES),644)
	[ ! -f $(BUILD)/libumscope-recorder.so ] || install -D -m 644 -t "$(COMPANIONS)" $(BUILD)/libumscope-recorder.so
	[ ! -d $(BUILD)/benchmarks ] || { $(call install_tree,$(BUILD)/benchmarks,$(COMPANIONS)/benchmarks,755); }

uninstall: ## remove what install put under PREFIX
	rm -f $(foreach file,bin/umscope $(MAN_PAGE) $(BASH_COMPLETION) $(ZSH_COMPLETION) $(FISH_COMPLETION),"$(ROOT)/$(file)")
	rm -rf "$(COMPANIONS)" "$(DOCS)" "$(ROOT)/share/umscope"

dist: ## write build/umscope-VERSION.tar.gz from the last commit
	@mkdir -p $(BUILD)
	git archive --prefix=umscope-$(VERSION)/ -o $(BUILD)/umscope-$(VERSION).tar.gz HEAD

deb: $(PROGRAM) ## write a Debian package to build/
	rm -rf $(BUILD)/deb
	$(MAKE) install DESTDIR=$(BUILD)/deb/debian/umscope PREFIX=/usr ZSH_COMPLETION=share/zsh/vendor-completions/_umscope
	packaging/make-deb $(BUILD)/deb $(VERSION) $(BUILD)

# libcsv's LGPL lets a recipient relink with their own libcsv, so the object file to do that goes with the binary.
# SQLite's extension loader is never enabled; the linker's remark about dlopen is harmless.
STATIC_LIBRARIES = $(LIBRARIES) -ldl
static: $(OBJECTS) ## write build/static/umscope, which needs no libraries, with what its licences ask for
	@mkdir -p $(BUILD)/static
	$(CC) -r -nostdlib $(RELOCATABLE_FLAGS) -o $(BUILD)/static/umscope.o $^
	strip --strip-debug $(BUILD)/static/umscope.o
	$(CC) -static -s -pthread $(ALL_LDFLAGS) -o $(BUILD)/static/umscope $(BUILD)/static/umscope.o $(STATIC_LIBRARIES)
	sed 's/@LIBRARIES@/$(strip $(subst /,\/,$(STATIC_LIBRARIES)))/' packaging/static-notice.txt | cat - LICENSE >$(BUILD)/static/NOTICE
	packaging/copy-licences $(BUILD)/static/licences

docs: $(BUILD)/manual/markdown ## rewrite docs/commands.md from the option tables
	cp $< docs/commands.md
