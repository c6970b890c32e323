PREFIX ?= /usr/local
# The command finds its corpus from its own place, so bin/ and share/ stay side by side.
LIBDIR ?= $(PREFIX)/lib
ROOT = $(DESTDIR)$(PREFIX)
LIB = $(DESTDIR)$(LIBDIR)
DIST := pgoref-$(VERSION)
PACKAGE_FILES := pgoref.pc pgoref-support.pc pgoref-program.pc

.PHONY: install uninstall dist

$(B)/pgoref.1: $(B)/pgoref tools/install/manual-page
	tools/install/manual-page $(B)/pgoref > $@

# The link merge-fdata is not in bin/, where it would hide LLVM's tool.
install: all $(B)/pgoref.1 ## install under PREFIX (/usr/local), inside DESTDIR if set
	install -D -m 755 -t '$(ROOT)/bin' $(B)/pgoref
	install -d '$(ROOT)/libexec/pgoref'
	ln -sf ../../bin/pgoref '$(ROOT)/libexec/pgoref/merge-fdata'
	install -D -m 644 -t '$(LIB)' $(ARCHIVES) $(B)/$(SONAME)
	ln -sf $(SONAME) '$(LIB)/libpgoref.so'
	install -D -m 644 -t '$(ROOT)/include/pgoref' ref/include/pgoref/*.h
	install -D -m 644 -t '$(ROOT)/include/pgoref/content' ref/include/pgoref/content/*.h
	install -D -m 644 -t '$(ROOT)/include/pgoref/support' ref/include/pgoref/support/*.h
	printf '%s\n' 'prefix=$(PREFIX)' 'libdir=$(LIBDIR)' 'Name: pgoref' 'Version: $(VERSION)' \
		'Description: Strict readers and writers for profile-guided-optimisation files' \
		'Cflags: -I$${prefix}/include' 'Libs: -L$${libdir} -lpgoref' \
		'Libs.private: $(subst -lyajl,-lyajl_s,$(LIBRARY_LIBS))' > $(B)/pgoref.pc
	printf '%s\n' 'Name: pgoref-support' 'Version: $(VERSION)' 'Requires: pgoref' \
		'Description: Buffers, models and JSON for programs that use <pgoref/content.h>' \
		'Cflags: -D_GNU_SOURCE' 'Libs: -lpgoref-support -lyajl -lunistring' > $(B)/pgoref-support.pc
	printf '%s\n' 'Name: pgoref-program' 'Version: $(VERSION)' 'Requires: pgoref-support' \
		'Description: Tells whether a profile fits its program' \
		'Libs: -lpgoref-program $(PROGRAM_LIBS) -ldeflate' > $(B)/pgoref-program.pc
	install -D -m 644 -t '$(LIB)/pkgconfig' $(PACKAGE_FILES:%=$(B)/%)
	install -D -m 644 -t '$(ROOT)/share/man/man1' $(B)/pgoref.1
	install -D -m 644 tools/install/completion.bash '$(ROOT)/share/bash-completion/completions/pgoref'
	rm -rf '$(ROOT)/share/pgoref'
	install -D -m 755 -t '$(ROOT)/share/pgoref/tools/adapter' tools/adapter/*.py
	cp -R spec corpus '$(ROOT)/share/pgoref'
	cd '$(ROOT)/share/pgoref' && rm -r corpus/corpus.mk corpus/samples spec/spec.mk spec/rules.awk
	chmod -R u+w,a+rX '$(ROOT)/share/pgoref'

uninstall: ## remove what `make install` put there
	rm -rf '$(ROOT)/include/pgoref' '$(ROOT)/libexec/pgoref' '$(ROOT)/share/pgoref'
	rm -f '$(ROOT)/bin/pgoref' '$(LIB)/libpgoref.so' '$(LIB)/$(SONAME)' \
		$(ARCHIVES:$(B)/%='$(LIB)/%') $(PACKAGE_FILES:%='$(LIB)/pkgconfig/%') \
		'$(ROOT)/share/man/man1/pgoref.1' \
		'$(ROOT)/share/bash-completion/completions/pgoref'

dist: ## the source, as build/pgoref-VERSION.tar.gz
	@mkdir -p $(B)
	tar -czf $(B)/$(DIST).tar.gz --transform 's,^,$(DIST)/,S' --sort=name --owner=0 --group=0 \
		--exclude=__pycache__ Makefile *.md .ci .clang-* .flake8 corpus fuzz ref spec tests tools
