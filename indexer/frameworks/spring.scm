(method_declaration
  (modifiers [(annotation name: (_) @method) (marker_annotation name: (_) @method)] @route) name: (_) @handler
  (#match? @method "^(Request|Get|Post|Put|Patch|Delete)Mapping$"))
(annotation arguments: (_ . [(string_literal) (identifier) (field_access) (binary_expression) (element_value_array_initializer)] @path)) @more
(annotation arguments: (_ (element_value_pair key: (_) @_key value: (_) @path)) (#any-of? @_key "value" "path")) @more
(annotation arguments: (_ (element_value_pair key: (_) @_key value: (_) @method)) (#eq? @_key "method")) @more

(_
  (modifiers (annotation
    name: (_) @_mapping
    arguments: (_ . [(string_literal) (identifier) (field_access) (binary_expression) (element_value_array_initializer)] @prefix)))
  body: [(class_body) (interface_body)] @group (#eq? @_mapping "RequestMapping"))
(_
  (modifiers (annotation name: (_) @_mapping arguments: (_ (element_value_pair key: (_) @_key value: (_) @prefix))))
  body: [(class_body) (interface_body)] @group (#eq? @_mapping "RequestMapping") (#any-of? @_key "value" "path"))
