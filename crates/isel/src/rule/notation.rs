//! The notation in which rules are written.

/// An array of [`Rule`](crate::Rule)s.
///
/// ```text
/// Vector Add.I32(Shl.I32(a, b), c) => V_LSHL_ADD_U32(a, b, c);
/// Vector Add.I64(a, b) => [low, carry] V_ADD_CO_U32(lo(a), lo(b)),
///     [high] V_ADD_CO_CI_U32(hi(a), hi(b), carry), collect(low, high);
/// Vector Load.I32(lds(base, offset)) in LOCAL on gfx9 if aligned => DS_LOAD_B32(base) { OFFSET: offset };
/// Vector @SDot4(a, b, c, saturate) => V_DOT4_I32_I8(a, b, c) { CLAMP: saturate };
/// ```
///
/// A rule is its [`Unit`](crate::rule::Unit), an operation with patterns for its operands, then any address
/// spaces, processor predicates and guards, and its steps. Operands that commute are tried both ways. An
/// extractor that accepts only the result of one operation, or only a `Constant`, can say so, as in
/// `product<FMul>(a, b)`. Its rule is then passed over quickly where there is none.
///
/// The rest of the names are the target's, and are looked up where the macro is used: instructions in `inst`,
/// extractors in `extract`, processor predicates in `on`, guards in `guard`, modifier fields in `field`, and
/// step arguments such as `exec()` in `operand`. Besides instructions, a step can be `copy`, `collect` or
/// `set_flag`; an argument can be `lo(x)`, `hi(x)` or `neg(x)`, or `low_half(k)` or `high_half(k)` of a constant.
#[macro_export]
macro_rules! rules {
    ($(
        $unit:ident $(@$intrinsic:ident)? $($op:ident . $ty:ident)? ($($operands:tt)*)
        $(in $($space:ident)|+)? $(on $($predicate:ident)&+)? $(if $($guard:ident)&+)? =>
        $($([$($result:ident),*])? $action:ident ($($args:tt)*) $({ $($field:ident : $value:tt),* })?),+;
    )*) => {
        [$($crate::Rule {
            unit: $crate::rule::Unit::$unit,
            head: $($crate::rule::Head::Intrinsic(::wavelift_ir::Intrinsic::$intrinsic))?
                $($crate::rule::Head::Op(::wavelift_mir::Op::$op, ::wavelift_mir::Ty::$ty))?,
            operands: $crate::rule_part!(patterns $($operands)*),
            spaces: &[$($(::wavelift_ir::AddressSpace::$space),+)?],
            requires: &[$($(on::$predicate),+)?],
            guards: &[$($(guard::$guard),+)?],
            steps: &[$($crate::rule::Step {
                results: &[$($($crate::rule_part!(var $result)),*)?],
                action: $crate::rule_part!(action $action),
                args: $crate::rule_part!(args $($args)*),
                fields: &[$($((field::$field, $crate::rule_part!(arg $value))),*)?],
            }),+],
            text: stringify!(
                $unit $($intrinsic)? $($op.$ty)?($($operands)*)
                $(in $($space)|+)? $(on $($predicate)&+)? $(if $($guard)&+)? => $($action),+
            ),
        }),*]
    };
}

/// The pieces of [`rules!`].
#[doc(hidden)]
#[macro_export]
macro_rules! rule_part {
    (var $name:ident) => { $crate::rule::Var::named(stringify!($name)) };

    (patterns $($head:tt $(. $ty:ident)? $(<$source:ident>)? $(($($inner:tt)*))?),*) => {
        &[$($crate::rule_part!(pattern $head $(. $ty)? $(<$source>)? $(($($inner)*))?)),*]
    };
    (pattern $value:literal) => { $crate::rule::Pattern::Const($value) };
    (pattern $name:ident) => { $crate::rule::Pattern::Bind($crate::rule_part!(var $name)) };
    (pattern $op:ident . $ty:ident ($($inner:tt)*)) => {
        $crate::rule::Pattern::Op(
            ::wavelift_mir::Op::$op,
            ::wavelift_mir::Ty::$ty,
            $crate::rule_part!(patterns $($inner)*),
        )
    };
    (pattern $extractor:ident $(<$source:ident>)? ($($inner:tt)*)) => {
        $crate::rule::Pattern::Extract(
            extract::$extractor,
            $crate::rule_part!(source $($source)?),
            $crate::rule_part!(patterns $($inner)*),
        )
    };

    (source) => { $crate::rule::Source::OPAQUE };
    (source Constant) => { $crate::rule::Source::CONSTANT };
    (source $op:ident) => { $crate::rule::Source::of(::wavelift_mir::Op::$op) };

    (action copy) => { $crate::rule::Action::Copy };
    (action collect) => { $crate::rule::Action::Collect };
    (action set_flag) => { $crate::rule::Action::SetFlag };
    (action $opcode:ident) => { $crate::rule::Action::Emit(inst::$opcode as u16) };

    (args $($head:tt $(($($inner:tt)*))?),*) => { &[$($crate::rule_part!(arg $head $(($($inner)*))?)),*] };
    (arg $value:literal) => { $crate::rule::Arg::Const($value) };
    (arg $name:ident) => { $crate::rule::Arg::Var($crate::rule_part!(var $name)) };
    (arg lo($name:ident)) => { $crate::rule::Arg::Dword($crate::rule_part!(var $name), 0) };
    (arg hi($name:ident)) => { $crate::rule::Arg::Dword($crate::rule_part!(var $name), 1) };
    (arg low_half($name:ident)) => { $crate::rule::Arg::Half($crate::rule_part!(var $name), 0) };
    (arg high_half($name:ident)) => { $crate::rule::Arg::Half($crate::rule_part!(var $name), 16) };
    (arg neg($name:ident)) => { $crate::rule::Arg::Negated($crate::rule_part!(var $name)) };
    (arg $name:ident()) => { $crate::rule::Arg::Target(operand::$name) };
}
