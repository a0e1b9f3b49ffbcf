//! Generic operations: what is left of the IR once its types fit registers.

macro_rules! named {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $($(#[$variant_doc])* $variant,)*
        }

        impl $name {
            /// Every variant, in order.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The variant's name in the text form.
            pub fn name(self) -> &'static str {
                [$(stringify!($variant)),*][self as usize]
            }
        }
    };
}

named! {
    /// The type that a generic operation works on. Narrow values sit in the low bits of a dword.
    Ty {
        /// One bit for each lane.
        Bool
        /// 32 bits.
        I32
    }
}

named! {
    /// A generic operation.
    Op {
        /// Wrapping addition.
        Add
    }
}
