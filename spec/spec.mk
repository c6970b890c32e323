# The rule tables come from the spec: spec/NAME.md and spec/NAME-*.md give "spec/NAME_rules.h".
RULE_TABLES := json abc zip elf android dex class mapping $(FORMATS)
RULE_HEADERS := $(RULE_TABLES:%=$(B)/spec/%_rules.h)

$(RULE_HEADERS): $(B)/spec/%_rules.h: spec/%.md $(wildcard spec/*-*.md) spec/rules.awk
	@mkdir -p $(@D)
	$(QUIETLY)awk -v name=$* $(RULE_OPTIONS) -f spec/rules.awk $< $(wildcard spec/$*-*.md) > $@

# The core's enum of rules is in its public header, which a new rule changes.
$(B)/spec/ap_rules.h: RULE_OPTIONS := -v public=ref/include/pgoref/ap.h
$(CORE_SOURCES:%.c=$(B)/obj/%.o): $(B)/spec/ap_rules.h
