//! The laws, a file each.

use serde::{Deserialize, Serialize};

use crate::key::Key;
use crate::law::Law;

/// `$d` must be a dollar sign, which the inner macro needs.
macro_rules! register {
    ($d:tt $($file:ident: $($form:ident)+;)*) => {
        $(pub(crate) mod $file;)*

        /// The name of each law. The first is the default.
        pub const LAW_NAMES: &[&str] = &[$([$($file::$form::NAME),+][0]),*];
        pub const LAW_KEYS: &[&[Key]] = &[$([$($file::$form::KEYS),+][0]),*];
        pub(crate) const LAW_FORMS: &[&[Form]] = &[$(&[$(Form::$form),+]),*];

        /// Names an implementation of `Law` at run time.
        #[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
        pub(crate) enum Form {
            $($($form,)+)*
        }

        /// Evaluates `$body` with `$law` as the type that `$named` names.
        macro_rules! with_law {
            ($d named:expr, $d law:ident => $d body:expr) => {
                match $d named {$($(
                    $crate::laws::Form::$form => {
                        type $d law = $crate::laws::$file::$form;
                        $d body
                    }
                )+)*}
            };
        }
        pub(crate) use with_law;
    };
}

// A law's file, and the forms that it implements.
register! { $
    linear: Linear Gapped;
    polynomial: Cubic Polynomial;
    toda: Toda;
    morse: Morse;
    contact: Hertz Contact;
    cable: Cable;
    bilinear: Bilinear;
    expression: Expression Stateful;
    bouc_wen: BoucWen AnyBoucWen;
    maxwell: Maxwell PowerMaxwell;
    peak_oriented: PeakOriented;
    curve: Measured;
    fene: Fene;
}
