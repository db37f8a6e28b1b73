keen_unittest(ir SOURCES program_test.cc verifier_test.cc DEPENDS keen_ir)
