//! Anim trees and export files, from source to bank.
