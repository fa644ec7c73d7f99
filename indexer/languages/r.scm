(binary_operator
  lhs: [(identifier) (string)] @name operator: ["<-" "=" "<<-"]
  rhs: (function_definition parameters: (_) @params body: (_) @body)) @def.function
(binary_operator
  lhs: (identifier) @name operator: ["<-" "="]
  rhs: (call function: [(identifier) @_make (namespace_operator rhs: (_) @_make)] arguments: (_) @body)
  (#any-of? @_make "R6Class" "setRefClass" "ggproto")) @def.class
; r.py keeps these only in a class.
(argument name: (identifier) @name value: (function_definition parameters: (_) @params body: (_) @body)) @def.method
(argument name: (identifier) @_base value: (identifier) @extends (#eq? @_base "inherit"))
(call
  function: (identifier) @_make arguments: (_ . (argument value: (string (string_content) @name))) @body
  (#any-of? @_make "setGeneric" "setMethod")) @def.function
(call
  function: (identifier) @_test arguments: (_ . (argument value: (string) @name)) @body
  (#any-of? @_test "test_that" "describe" "it")) @def.test
(binary_operator lhs: (identifier) @name operator: ["<-" "="] rhs: (_) @value) @def.variable

(for_statement variable: (_) @local)
(function_definition parameters: (_) @params) @lambda
(if_statement consequence: (_) @branch)
(if_statement alternative: (_) @branch)

(call
  function: [(identifier) @call
             (namespace_operator lhs: (_) @receiver rhs: (identifier) @call)
             (extract_operator lhs: (_) @receiver rhs: (identifier) @call)]
  arguments: (_) @args (#not-eq? @call "new"))
(call function: (extract_operator lhs: (identifier) @new rhs: (_) @_new) arguments: (_) @args (#eq? @_new "new"))
(binary_operator operator: "special" @call)

(call function: (identifier) @_load (#any-of? @_load "source" "sys.source")) @import
