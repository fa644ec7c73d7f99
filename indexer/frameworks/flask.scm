; Flask and FastAPI.
((decorated_definition
  (decorator (call
    function: (attribute object: (_) @router attribute: (_) @method)
    arguments: (argument_list . [(string) (identifier) (attribute) (binary_operator)] @path)) @route)
  definition: (_ name: (_) @handler))
  (#any-of? @method "route" "api_route" "get" "post" "put" "patch" "delete" "options" "head" "websocket")
  (#not-match? @router "^(\\w+\\.)?mock$") (#set! method "GET"))
((decorated_definition
  (decorator (call
    function: (attribute object: (_) @router attribute: (_) @method)
    arguments: (argument_list (keyword_argument name: (_) @_key value: (_) @path))) @route)
  definition: (_ name: (_) @handler))
  (#any-of? @method "route" "api_route" "get" "post" "put" "patch" "delete" "options" "head")
  (#any-of? @_key "path" "rule") (#set! method "GET"))
(call
  function: (attribute object: (_) @router attribute: (_) @_add) arguments: (argument_list . (_) @path)
  (#any-of? @_add "add_url_rule" "add_api_route")) @route
(call
  function: (attribute attribute: (_) @_add) arguments: (argument_list . (_) [(identifier) (attribute) (call)] @handler)
  (#any-of? @_add "add_url_rule" "add_api_route")) @route
(call arguments: (argument_list (keyword_argument name: (_) @_key value: (_) @handler)) (#any-of? @_key "view_func" "endpoint") (#not-match? @handler "^[\"']")) @more
(call arguments: (argument_list (keyword_argument name: (_) @_key value: (_) @method)) (#eq? @_key "methods")) @more

(call
  function: (_) @_make arguments: (argument_list (keyword_argument name: (_) @_key value: (_) @prefix))
  (#match? @_make "(Blueprint|Router)$") (#any-of? @_key "url_prefix" "prefix")) @group

(call
  function: (attribute object: (_) @router attribute: (_) @_mount) arguments: (argument_list . (_) @mount)
  (#any-of? @_mount "register_blueprint" "include_router"))
; A blueprint's own prefix gives way to the one it is registered with; a FastAPI router keeps both.
(call
  function: (attribute attribute: (_) @_mount) arguments: (argument_list . (_) @mount (keyword_argument name: (_) @_key value: (_) @prefix))
  (#eq? @_mount "register_blueprint") (#eq? @_key "url_prefix") (#set! replaces))
(call
  function: (attribute attribute: (_) @_mount) arguments: (argument_list . (_) @mount (keyword_argument name: (_) @_key value: (_) @prefix))
  (#eq? @_mount "include_router") (#eq? @_key "prefix"))
(call function: (attribute object: (_) @router attribute: (_) @_mount) arguments: (argument_list . (_) @prefix . (_) @mount) (#eq? @_mount "mount"))
