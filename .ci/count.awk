# Adds up the test cases in Automake's logs, and exits with 1 if anything failed.
# With strict=true, a skip is a failure unless its reason says "needs a real GPU".

function count_skips(count, reason)
{
    if (strict != "true" || reason ~ /needs a real GPU/) {
        skipped += count
        return
    }
    print FILENAME ": skipped, which CI does not allow: " reason
    failed += count
}

function number_before(word)
{
    return match($0, "[0-9]+ " word) ? substr($0, RSTART, RLENGTH) + 0 : 0
}

FNR == 1 { passed_before = passed; failed_before = failed; previous = "" }

# CUnit's summary: total, ran, passed, failed, inactive.
/^ +tests( +[0-9]+)+$/ { passed += $4; failed += $5 }

# pytest's closing line, and its reasons for skips.
/^=* ?[0-9]+ (passed|failed|error).* in [0-9.]+s/ {
    passed += number_before("passed")
    failed += number_before("failed") + number_before("error")
}
/^SKIPPED \[[0-9]+\]/ { count_skips(substr($2, 2) + 0, $0) }

# Automake's verdict counts where the log has no cases that explain it, as after a crash.
/^PASS .*\(exit status/ && passed == passed_before { passed++ }
/^(FAIL|ERROR) .*\(exit status/ && failed == failed_before { failed++ }
/^SKIP .*\(exit status/ { count_skips(1, previous) }
{ previous = $0 }

END {
    if (!failed)
        failed = failed_steps # a build or a linter, say
    printf "%d passed, %d failed%s\n", passed, failed, skipped ? ", " skipped " skipped" : ""
    exit failed || !passed
}
