# make package     builds all that is installed, in build/package
# make install     installs what it needs to build, then spvopt, under $(DESTDIR)$(PREFIX)
# make uninstall   removes it again
# make deb, dist   build build/spvopt_VERSION_ARCH.deb and build/spvopt-VERSION.tar.gz
# make check-package  installs in a temporary folder, and runs the manual's examples there
# make flags-page  rewrites docs/flags.md

PREFIX ?= /usr/local
OBJCOPY ?= objcopy
DEB_FOLDER ?= $(BUILD)
DEB_MAINTAINER ?= The spvopt developers

VERSION := $(shell sed -n '/^const char \*spvopt_version/,/^}/s/.*"\(.*\)".*/\1/p' opt/spvopt.c)
# Raise the number when a change to spvopt.h breaks programs that are already linked.
SONAME = libspvopt.so.0
STAGE = $(BUILD)/package
ROOT = $(DESTDIR)$(PREFIX)

# A shared validator from outside the system is installed too, with the C++ library that it needs,
# so that nothing depends on this folder.
ALL_BUNDLED = libSPIRV-Tools.so libSPIRV-Tools-shared.so libstdc++.so.6 libgcc_s.so.1
ifneq ($(VALIDATOR),0)
ifneq ($(SPIRV_TOOLS),/usr)
VALIDATOR_PATH = -L$(abspath $(SPIRV_TOOLS))/lib
ifneq ($(wildcard $(SPIRV_TOOLS)/lib/libSPIRV-Tools.so),)
BUNDLED = $(notdir $(wildcard $(addprefix $(SPIRV_TOOLS)/lib/,$(ALL_BUNDLED))))
endif
endif
endif
# What a program links with, given the folder of the libraries: always, and beside libspvopt.a.
bundle_flags = $(if $(BUNDLED),-Xlinker -rpath=$(1)/spvopt -Xlinker --allow-shlib-undefined)
static_flags = $(if $(BUNDLED),-L$(1)/spvopt,$(VALIDATOR_PATH)) $(LIBS)
PACKAGE_LINK = $(CC) $(CFLAGS) $(LDFLAGS) $(VALIDATOR_PATH)

CXX_HEADERS = $(notdir $(wildcard opt/include/spirv-tools/*.hpp))
CMAKE_FILES = spvoptConfig.cmake spvoptConfigVersion.cmake spvoptShaders.cmake
PROGRAMS = bin/spvopt lib/libspvopt.so.$(VERSION)
LINKS = lib/$(SONAME) lib/libspvopt.so
DATA = lib/libspvopt.a include/spvopt.h $(addprefix include/spvopt/spirv-tools/,$(CXX_HEADERS)) \
	lib/pkgconfig/spvopt.pc lib/pkgconfig/spvopt-cxx.pc $(addprefix lib/cmake/spvopt/,$(CMAKE_FILES)) \
	share/man/man1/spvopt.1 share/bash-completion/completions/spvopt share/zsh/site-functions/_spvopt
BUNDLE = $(addprefix lib/spvopt/,$(BUNDLED))
OWN_FOLDERS = include/spvopt/spirv-tools include/spvopt lib/cmake/spvopt lib/spvopt

# Whoever names the prefixes, or has them already, needs no set-up.
SET_UP = $(if $(filter file,$(origin SPIRV_HEADERS)),$(if $(wildcard $(DEPS)/tools/installed.txt),, \
	tools/setup build))

.PHONY: package install install-built uninstall deb deb-built dist flags-page check-package

package: $(addprefix $(STAGE)/,$(PROGRAMS) $(DATA) $(BUNDLE))

install deb:
	@$(SET_UP)
	@$(MAKE) $(PARALLEL) --silent $@-built

install-built: package
	mkdir -p $(foreach folder,$(sort $(dir $(PROGRAMS) $(DATA) $(BUNDLE))),"$(ROOT)/$(folder)")
	rm -f $(foreach file,$(ALL_BUNDLED),"$(ROOT)/lib/spvopt/$(file)")
	for file in $(PROGRAMS); do install -m 755 $(STAGE)/$$file "$(ROOT)/$$file" || exit; done
	for file in $(DATA) $(BUNDLE); do install -m 644 $(STAGE)/$$file "$(ROOT)/$$file" || exit; done
	for link in $(LINKS); do ln -sf libspvopt.so.$(VERSION) "$(ROOT)/$$link" || exit; done
	$(if $(DESTDIR),,$(if $(filter /usr /usr/local,$(PREFIX)),-ldconfig))
	echo "Installed $(ROOT)/bin/spvopt"

uninstall:
	@rm -f $(foreach file,$(PROGRAMS) $(LINKS) $(DATA) $(addprefix lib/spvopt/,$(ALL_BUNDLED)), \
		"$(ROOT)/$(file)")
	@rmdir $(foreach folder,$(OWN_FOLDERS),"$(ROOT)/$(folder)") 2>/dev/null || true

deb-built:
	rm -rf $(BUILD)/deb
	umask 022 && $(MAKE) install-built PREFIX=/usr DESTDIR=$(BUILD)/deb
	tools/package/make-deb $(BUILD)/deb $(VERSION) '$(DEB_MAINTAINER)' $(DEB_FOLDER) $(SPIRV_TOOLS)

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=spvopt-$(VERSION)/ -o $(BUILD)/spvopt-$(VERSION).tar.gz HEAD

check-package:
	@MAKE='$(MAKE)' SPIRV_TOOLS='$(abspath $(SPIRV_TOOLS))' \
		SANITIZERS='$(filter -fsanitize%,$(CFLAGS))' tests/package/run

flags-page: $(CLI)
	$(CLI) --help | $(PYTHON) tools/package/describe_flags.py markdown > docs/flags.md

$(STAGE)/bin/spvopt: $(CLI_OBJECTS) $(LIBRARY)
	@mkdir -p $(@D)
	$(PACKAGE_LINK) $(call bundle_flags,'$$ORIGIN/../lib') -o $@ $^ $(CLI_LIBS)

$(STAGE)/lib/libspvopt.so.$(VERSION): $(LIBRARY) tools/package/exports.map
	@mkdir -p $(@D)
	$(PACKAGE_LINK) $(call bundle_flags,'$$ORIGIN') -shared -Wl,-soname,$(SONAME),-z,defs \
		-Wl,--version-script=tools/package/exports.map -o $@ $(LIBRARY_OBJECTS) $(LIBS)

# One object of machine code, in which every name but the API's is local.
$(STAGE)/lib/libspvopt.a: $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(filter-out -fsanitize%,$(CFLAGS)) $(PIC) -r -nostdlib $(MACHINE_CODE) \
		-o $(BUILD)/spvopt.o $(LIBRARY_OBJECTS)
	$(OBJCOPY) --wildcard --keep-global-symbol='spvopt_*' $(BUILD)/spvopt.o
	@rm -f $@
	$(AR) qcs $@ $(BUILD)/spvopt.o
MACHINE_CODE = $(if $(findstring clang,$(shell $(CC) --version)),,-flinker-output=nolto-rel)

$(STAGE)/lib/spvopt/%: $(SPIRV_TOOLS)/lib/%
	@mkdir -p $(@D)
	cp -L $< $@
	strip --strip-debug $@

$(STAGE)/include/spvopt.h: opt/spvopt.h
	@mkdir -p $(@D)
	cp $< $@

$(STAGE)/include/spvopt/%: opt/include/%
	@mkdir -p $(@D)
	cp $< $@

FILL_IN = sed -e 's|@PREFIX@|$(PREFIX)|; s|@VERSION@|$(VERSION)|; s|@SONAME@|$(SONAME)|' \
	-e 's|@BUNDLED@|$(if $(BUNDLED),TRUE,FALSE)|' \
	-e 's|@BUNDLE_FLAGS@|$(if $(BUNDLED),$(PC_BUNDLE_FLAGS))|' \
	-e 's|@STATIC_FLAGS@|$(strip $(call static_flags,$${libdir}))|'
PC_BUNDLE_FLAGS = -Wl,-rpath,$${libdir}/spvopt -Wl,--allow-shlib-undefined
$(BUILD)/package.settings: export SETTINGS = $(FILL_IN)

$(STAGE)/lib/pkgconfig/%: tools/package/%.in $(BUILD)/package.settings
	@mkdir -p $(@D)
	$(FILL_IN) $< > $@

$(STAGE)/lib/cmake/spvopt/%: tools/package/%.in $(BUILD)/package.settings
	@mkdir -p $(@D)
	$(FILL_IN) $< > $@

$(STAGE)/share/man/man1/spvopt.1: FORMAT = man
$(STAGE)/share/bash-completion/completions/spvopt: FORMAT = bash
$(STAGE)/share/zsh/site-functions/_spvopt: FORMAT = zsh
$(STAGE)/share/%: $(STAGE)/bin/spvopt $(addprefix $(STAGE)/,$(BUNDLE)) tools/package/describe_flags.py
	@mkdir -p $(@D)
	$< --help | $(PYTHON) tools/package/describe_flags.py $(FORMAT) > $@
