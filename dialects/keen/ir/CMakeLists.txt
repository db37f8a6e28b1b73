keen_tablegen(dialect.h.inc ops.td -gen-dialect-decls)
keen_tablegen(dialect.cc.inc ops.td -gen-dialect-defs)
keen_tablegen(interfaces.h.inc interfaces.td -gen-op-interface-decls)
keen_tablegen(interfaces.cc.inc interfaces.td -gen-op-interface-defs)
keen_tablegen(ops.h.inc ops.td -gen-op-decls)
keen_tablegen(ops.cc.inc ops.td -gen-op-defs)
keen_tablegen(attributes.h.inc attributes.td -gen-attrdef-decls)
keen_tablegen(attributes.cc.inc attributes.td -gen-attrdef-defs)
keen_tablegen(dialect.md ops.td -gen-dialect-doc)

keen_library(keen_dialect PCH keen_mlir_pch
  SOURCES factor_rule.cc fold.cc list_attributes.cc locations.cc ops.cc primitive.cc
          program_conversion.cc sharding.cc
          dialect.h.inc dialect.cc.inc interfaces.h.inc interfaces.cc.inc ops.h.inc ops.cc.inc
          attributes.h.inc attributes.cc.inc dialect.md
  DEPENDS keen_interpreter MLIRFuncDialect MLIRInferTypeOpInterface MLIRIR)
