(class_definition name: (_) @name body: (_) @body) @def.class
(class_definition superclasses: (argument_list [(identifier) (attribute) (subscript) (call)] @extends))
(function_definition name: (_) @name parameters: (_) @params return_type: (_)? @type body: (_) @body) @def.function
(type_alias_statement left: (type [(identifier) @name (generic_type (identifier) @name)]) right: (_) @type) @def.type
; In `a = b = 1`, `b` is no part of `a`.
(assignment left: (identifier) @name @def.variable right: (assignment right: (_) @value))
(assignment left: (identifier) @name type: (_)? @type right: (_)? @value) @def.variable
(decorator) @decorator
(function_definition type_parameters: (_) @generics)
(class_definition type_parameters: (_) @generics)

(assignment left: [(pattern_list) (tuple_pattern) (list_pattern)] @local right: (_) @value)
(assignment
  left: (attribute object: (identifier) @_self attribute: (_) @attribute) type: (_)? @type right: (_)? @value
  (#eq? @_self "self"))
(named_expression name: (_) @local value: (_) @value)
(for_statement left: (_) @local right: (_) @each)
(for_in_clause left: (_) @hoisted right: (_) @each)
(with_item (as_pattern . (_) @entered alias: (_) @local))
(except_clause (as_pattern . (_) @type alias: (_) @local))
(case_pattern (dotted_name . (identifier) @local .))
(return_statement (_) @return)
(yield (_) @yield)
(if_statement
  condition: (call function: (identifier) @_test arguments: (argument_list . (identifier) @local . (_) @type))
  consequence: (_) @within (#eq? @_test "isinstance"))
(elif_clause
  condition: (call function: (identifier) @_test arguments: (argument_list . (identifier) @local . (_) @type))
  consequence: (_) @within (#eq? @_test "isinstance"))
(assert_statement
  . (call function: (identifier) @_test arguments: (argument_list . (identifier) @local . (_) @type))
  (#eq? @_test "isinstance"))

(lambda parameters: (_)? @params body: (_) @return) @lambda
[(list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)] @scope
(block) @branch

(call function: (identifier) @call arguments: (_) @args)
(call function: (attribute object: (_) @receiver attribute: (_) @call) arguments: (_) @args)
(call function: (subscript value: (identifier) @new) arguments: (_) @args)
(decorator [(identifier) @call (attribute object: (_) @receiver attribute: (_) @call)])
; pytest passes a test or a fixture the fixtures that its parameters name.
(function_definition
  name: (_) @_test parameters: (_ [(identifier) @injected (typed_parameter . (identifier) @injected)])
  (#not-eq? @injected "self") (#match? @_test "^test"))
(decorated_definition
  (decorator) @_fixture
  definition: (function_definition parameters: (_ [(identifier) @injected (typed_parameter . (identifier) @injected)]))
  (#not-eq? @injected "self") (#match? @_fixture "^@(\\w+\\.)?fixture\\b"))

[(import_statement) (import_from_statement)] @import
