keen_unittest(primitives SOURCES program_test.cc verifier_test.cc DEPENDS keen_primitives)
