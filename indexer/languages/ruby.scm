(class name: [(constant) @name (scope_resolution scope: (_)? @owner name: (_) @name)]) @def.class
(module name: [(constant) @name (scope_resolution scope: (_)? @owner name: (_) @name)]) @def.trait
(method name: (_) @name parameters: (_)? @params body: (_)? @body) @def.function @accessor
(singleton_method name: (_) @name parameters: (_)? @params body: (_)? @body) @def.function @accessor
(alias name: (identifier) @name) @def.function @accessor
(call
  !receiver method: (identifier) @_macro arguments: (_ (simple_symbol) @name @def.function @accessor)
  (#any-of? @_macro "attr_reader" "attr_writer" "attr_accessor"))
(call
  !receiver method: (identifier) @_macro arguments: (_ . (simple_symbol) @name)
  (#any-of? @_macro "define_method" "alias_method" "scope" "has_many" "has_one" "belongs_to")) @def.function @accessor
(assignment left: (constant) @name right: (_) @value) @def.constant
(call
  method: (identifier) @_test arguments: (_ . [(string) (constant) (scope_resolution)] @name) block: (_) @body
  (#any-of? @_test "describe" "context" "it" "test")) @def.test
(call
  !receiver method: (identifier) @_table arguments: (_ . (string . (string_content) @name .)) block: (_)
  (#eq? @_table "create_table")) @def.key
(call
  receiver: (identifier) @_table method: (identifier) @_column arguments: (_ . (string . (string_content) @name .))
  (#eq? @_table "t")
  (#match? @_column "^(string|text|integer|bigint|float|decimal|boolean|date|datetime|time|binary|timestamp|timestamptz|jsonb?|uuid|enum|citext|inet|hstore|interval|tsvector|virtual|blob)$")) @def.key
(superclass (_) @extends)
(body_statement
  (call !receiver method: (identifier) @_mix arguments: (_ [(constant) (scope_resolution)] @extends))
  (#any-of? @_mix "include" "extend" "prepend"))
; A method of the class itself gets the mark `self`.
(singleton_method object: (self) @decorator)

(assignment left: (identifier) @local right: (_) @value)
(assignment left: (instance_variable) @attribute right: (_) @value)
(operator_assignment left: (instance_variable) @attribute operator: "||=" right: (_) @value)
(rescue exceptions: (_ . (_) @type .) variable: (_ (identifier) @local))
[(assignment left: (identifier) @_variable) (operator_assignment left: (identifier) @_variable)
 (left_assignment_list (identifier) @_variable) (rest_assignment (identifier) @_variable)
 (exception_variable (identifier) @_variable) (for pattern: (identifier) @_variable)
 (method_parameters [(identifier) @_variable (_ name: (identifier) @_variable)])
 (block_parameters [(identifier) @_variable (_ (identifier) @_variable)])
 (lambda_parameters [(identifier) @_variable (_ name: (identifier) @_variable)])]

(block parameters: (_)? @params) @lambda
(do_block parameters: (_)? @params) @lambda
(lambda parameters: (_)? @params) @lambda
; The methods in these blocks of a concern are the module's own.
(call !receiver method: (identifier) @_concern block: (_) @_members (#any-of? @_concern "class_methods" "included"))
[(then) (else)] @branch

(call
  receiver: [(constant) @new (scope_resolution scope: (_)? @receiver name: (_) @new)]
  method: (identifier) @_new arguments: (_)? @args (#eq? @_new "new"))
(call !receiver method: (identifier) @new arguments: (_)? @args (#eq? @new "new"))
(call receiver: (_)? @receiver method: (identifier) @call arguments: (_)? @args (#not-eq? @call "new"))
(assignment left: (call method: (identifier) @_setter))
(super) @inherited
; A symbol that names a method: `before_action :check, if: :stale?` and `map(&:title)`.
(call
  !receiver method: (identifier) @_hook arguments: (_ (simple_symbol) @call @_symbol)
  (#match? @_hook "^((before|after|around)_|validate$|(public_)?send$)"))
(pair key: (_) @_when value: (simple_symbol) @call @_symbol (#any-of? @_when "if" "unless"))
(block_argument "&" @receiver (simple_symbol) @call @_symbol)
[(body_statement (identifier) @call) (block_body (identifier) @call) (then (identifier) @call) (else (identifier) @call)
 (begin (identifier) @call) (ensure (identifier) @call) (program (identifier) @call) (argument_list (identifier) @call)
 (interpolation (identifier) @call) (binary (identifier) @call) (unary (identifier) @call) (array (identifier) @call)
 (conditional (identifier) @call) (element_reference (identifier) @call) (parenthesized_statements (identifier) @call)
 (if_modifier (identifier) @call) (unless_modifier (identifier) @call) (call receiver: (identifier) @call)
 (_ condition: (identifier) @call) (_ value: (identifier) @call) (_ right: (identifier) @call)] @_bare

(call
  !receiver method: (identifier) @_load arguments: (_ . (string . (string_content) .) .)
  (#any-of? @_load "require" "require_relative")) @import
