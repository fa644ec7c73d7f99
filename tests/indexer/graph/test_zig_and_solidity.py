"""The definitions and edges of Zig and Solidity."""

from support.inline import check_calls, check_edges, check_outline


def test_zig_calls_bind_through_imports_and_types():
    check_calls("""
        # file: build.zig
        pub fn build(b: *std.Build) void { _ = b.addModule("shop", .{ .root_source_file = b.path("src/shop.zig") }); }
        # file: src/Pool.zig
        const Pool = @This();
        size: usize,
        pub fn init() !Pool { return .{ .size = 1 }; }
        pub fn take(self: *Pool) void {}
        # file: src/shop.zig
        const std = @import("std");
        const Pool = @import("Pool.zig");
        pub const Cart = struct {
            const Self = @This();
            pool: *Pool,
            pub fn init() Cart {}
            pub fn add(self: *Self, list: std.ArrayList(u8)) void {
                self.pool.take(); // => Pool.take
                list.take(); // => nothing
                std.mem.add(1); // => nothing
                tax(); // => tax
            }
        };
        pub fn Queue(comptime T: type) type {
            return struct {
                pub fn push(self: *@This(), item: T) void {}
            };
        }
        pub fn tax() void {
            var pool = try Pool.init(); // => Pool.init
            pool.take(); // => Pool.take
        }
        # file: examples/main.zig
        const shop = @import("shop");
        const Cart = shop.Cart;
        fn run(queue: *shop.Queue(u8)) void {
            var cart: Cart = .init(); // => Cart.init
            cart.add(1); // => Cart.add
            queue.push(1); // => Queue.push
            shop.tax(); // => tax
            tax(); // => nothing
        }
    """)


def test_zig_members_that_are_not_called_and_newer_syntax():
    project = """
        # file: net.zig
        pub const Address = struct { pub fn parse() void {} };
        pub fn pair() void {}
        # file: main.zig
        const net = @import("net.zig");
        fn run() void {
            const host, var port: u16, _ = net.pair(); // => pair
            state: switch (port) {
                0 => continue :state 1,
                else => net.Address.parse(), // => Address.parse
            }
        }
    """
    check_calls(project)
    check_edges(project, "references", "Address", ["uses run"])


def test_zig_definitions():
    source = (
        'const std = @import("std");\nconst Size = enum { small };\nconst max = 3;\ntest "adds" {\n  const x = 1;\n}\n'
    )
    check_outline("a.zig", source, "enum Size 2-2; field Size.small 2-2; variable max 3-3; test adds 4-6")


SOLIDITY = """
    # file: remappings.txt
    @math/=lib/math/
    # file: lib/math/Math.sol
    library Math { function half(uint256 x) internal returns (uint256) { return x; } }
    # file: src/Token.sol
    interface IToken { function mint(address to) external; }
    abstract contract Owned {
        event Minted(address indexed to);
        error Denied();
        modifier onlyOwner() { _; }
        function mint(address to) public virtual {}
    }
    contract Token is IToken, Owned {
        function mint(address to) public override onlyOwner { // => Owned.onlyOwner
            super.mint(to); // => Owned.mint
            emit Minted(to); // => Owned.Minted
            revert Denied(); // => Owned.Denied
        }
        function burn() public returns (bool) {}
        function burn(uint amount) public returns (bool) {}
    }
    # file: src/Other.sol
    contract Token { function burn() public {} }
    # file: src/Shop.sol
    import {Token as Coin, IToken} from "./Token.sol";
    import "@math/Math.sol";
    import {Safe} from "@oz/Safe.sol";
    contract Shop {
        using Math for uint256;
        mapping(address => Coin) coins;
        function buy(address to, uint price, Safe safe) public {
            Coin coin = new Coin(); // => src/Token.sol:Token
            require(price > 1 && coin.burn(price)); // => src/Token.sol:Token.burn@15
            coins[to].burn{gas: 1}(); // => src/Token.sol:Token.burn@14
            IToken(to).mint(to); // => IToken.mint
            price.half(); // => Math.half
            burn(); // => nothing
        }
    }
"""


def test_solidity_calls_bind_through_imports_bases_and_libraries():
    check_calls(SOLIDITY)
    check_edges(SOLIDITY, "implementations", "IToken", ["extends src/Token.sol:Token"])


def test_the_first_parameter_of_a_library_s_function_keeps_its_type():
    check_calls("""
        # file: Pay.sol
        interface Payer { function pay() external; }
        library Pay { function all(Payer payer) internal { payer.pay(); } } // => Payer.pay
    """)
