# Why no peer could see each surviving mutant, as `ID: reason`.
